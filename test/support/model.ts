import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * A scripted model on loopback, in the agents' dialects. A script is found by a word in the conversation. It is a
 * list of tool calls, `[name, arguments]`, after which the model says "Finished". Its last step may instead be
 * the text to say, or the number of an HTTP error.
 */
export async function startModel() {
  const scripts = new Map();
  const requests = [];
  const server = createServer(async (request, response) => {
    const text = String(Buffer.concat(await request.toArray()));
    const body = JSON.parse(text || '{}');
    const conversation = JSON.stringify(body.messages ?? body.input ?? body.contents ?? '');
    const [word] = [...scripts.keys()]
      .filter((key) => conversation.includes(key))
      .sort((a, b) => conversation.lastIndexOf(b) - conversation.lastIndexOf(a));
    const tools = (body.tools ?? [])
      .flatMap((tool) => tool.functionDeclarations ?? tool)
      .map((tool) => (tool.function ?? tool).name);
    const dialect = Object.values(dialects).find(({ path }) => path.test(request.url));
    if (!dialect) return response.writeHead(404).end('{}');
    const steps = (tools.length > 0 && scripts.get(word)) || [];
    const done = conversation.slice(conversation.indexOf(word)).split(dialect.result).length - 1;
    const id = `call_${requests.push({ word, tools, body, conversation, at: performance.now() })}`;
    const step = typeof steps[done] === 'function' ? await steps[done](conversation) : steps[done];
    if (typeof step === 'number') {
      const error = { type: 'invalid_request_error', code: step, message: refusal };
      response.writeHead(step, { 'content-type': 'application/json' });
      return response.end(JSON.stringify({ type: 'error', error }));
    }
    const answer = Array.isArray(step) ? { call: step } : { text: step ?? 'Finished.' };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of dialect.events({ ...answer, id, tools, model: body.model })) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end(dialect.end);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, scripts, requests, close: () => server.close() };
}

/** What an HTTP error of the model says. */
export const refusal = 'The script refuses.';
const offered = (tools, name) =>
  tools.find((tool) => tool === name) ?? tools.find((tool) => tool?.endsWith(name)) ?? name;

const dialects = {
  claude: {
    path: /^\/v1\/messages(\?|$)/,
    result: '"tool_result"',
    events: ({ call, text, id, tools, model }) => [
      {
        type: 'message_start',
        message: {
          id: `msg_${id}`,
          type: 'message',
          role: 'assistant',
          model,
          content: [],
          usage: { input_tokens: 20_000, output_tokens: 1 },
        },
      },
      {
        type: 'content_block_start',
        index: 0,
        content_block: call
          ? { type: 'tool_use', id, name: offered(tools, call[0]), input: {} }
          : { type: 'text', text: '' },
      },
      {
        type: 'content_block_delta',
        index: 0,
        delta: call
          ? { type: 'input_json_delta', partial_json: JSON.stringify(call[1]) }
          : { type: 'text_delta', text },
      },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: call ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: 1 },
      },
      { type: 'message_stop' },
    ],
  },
  codex: {
    path: /^\/v1\/responses/,
    result: '"function_call_output"',
    events: ({ call, text, id, tools }) => [
      { type: 'response.created', response: { id } },
      {
        type: 'response.output_item.done',
        item: call
          ? {
              type: 'function_call',
              call_id: id,
              name: call[0],
              arguments: JSON.stringify(call[1]),
              ...(!tools.includes(call[0]) && { namespace: 'mcp__termspan' }),
            }
          : {
              type: 'message',
              role: 'assistant',
              id: `msg_${id}`,
              content: [{ type: 'output_text', text }],
            },
      },
      {
        type: 'response.completed',
        response: { id, usage: { input_tokens: 20_000, output_tokens: 1, total_tokens: 20_001 } },
      },
    ],
  },
  gemini: {
    path: /:streamGenerateContent/,
    result: '"functionResponse"',
    events: ({ call, text, tools }) => [
      {
        candidates: [
          {
            content: {
              role: 'model',
              parts: [call ? { functionCall: { name: offered(tools, call[0]), args: call[1] } } : { text }],
            },
            finishReason: 'STOP',
          },
        ],
        usageMetadata: { promptTokenCount: 20_000, candidatesTokenCount: 1, totalTokenCount: 20_001 },
      },
    ],
  },
  chat: {
    path: /^\/v1\/chat\/completions/,
    result: '"role":"tool"',
    end: 'data: [DONE]\n\n',
    events({ call, text, id, tools, model }) {
      const chunk = (choice) => ({
        id,
        object: 'chat.completion.chunk',
        created: 1,
        model,
        choices: [{ index: 0, ...choice }],
      });
      const invoked = call && { name: offered(tools, call[0]), arguments: JSON.stringify(call[1]) };
      const said = call
        ? { tool_calls: [{ index: 0, id, type: 'function', function: invoked }] }
        : { content: text };
      return [
        chunk({ delta: { role: 'assistant', ...said } }),
        {
          ...chunk({ delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }),
          usage: { prompt_tokens: 20_000, completion_tokens: 1, total_tokens: 20_001 },
        },
      ];
    },
  },
};
