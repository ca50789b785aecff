import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * A scripted model on loopback, in the three agents' dialects. A script is found by a word in the
 * conversation. It is a list of tool calls, `[name, arguments]`, after which the model says "Finished".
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
      .map(({ name }) => name);
    const dialect = Object.values(dialects).find(({ path }) => path.test(request.url));
    if (!dialect) return response.writeHead(404).end('{}');
    const steps = (tools.length > 0 && scripts.get(word)) || [];
    const done = conversation.slice(conversation.indexOf(word)).split(dialect.result).length - 1;
    requests.push({ word, tools, body, conversation });
    const step = typeof steps[done] === 'function' ? await steps[done]() : steps[done];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of dialect.events(step, `call_${requests.length}`, tools, body)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, scripts, requests, close: () => server.close() };
}

const finished = 'Finished.';
const offered = (tools, name) => tools.find((tool) => tool?.endsWith(name)) ?? name;

const dialects = {
  claude: {
    path: /^\/v1\/messages(\?|$)/,
    result: '"tool_result"',
    events: (step, id, tools, { model }) => [
      {
        type: 'message_start',
        message: {
          id: `msg_${id}`,
          type: 'message',
          role: 'assistant',
          model,
          content: [],
          usage: { input_tokens: 1, output_tokens: 1 },
        },
      },
      {
        type: 'content_block_start',
        index: 0,
        content_block: step
          ? { type: 'tool_use', id, name: offered(tools, step[0]), input: {} }
          : { type: 'text', text: '' },
      },
      {
        type: 'content_block_delta',
        index: 0,
        delta: step
          ? { type: 'input_json_delta', partial_json: JSON.stringify(step[1]) }
          : { type: 'text_delta', text: finished },
      },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: step ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: 1 },
      },
      { type: 'message_stop' },
    ],
  },
  codex: {
    path: /^\/v1\/responses/,
    result: '"function_call_output"',
    events: (step, id, tools) => [
      { type: 'response.created', response: { id } },
      {
        type: 'response.output_item.done',
        item: step
          ? {
              type: 'function_call',
              call_id: id,
              name: step[0],
              arguments: JSON.stringify(step[1]),
              ...(!tools.includes(step[0]) && { namespace: 'mcp__termspan' }),
            }
          : {
              type: 'message',
              role: 'assistant',
              id: `msg_${id}`,
              content: [{ type: 'output_text', text: finished }],
            },
      },
      {
        type: 'response.completed',
        response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
      },
    ],
  },
  gemini: {
    path: /:streamGenerateContent/,
    result: '"functionResponse"',
    events: (step, _id, tools) => [
      {
        candidates: [
          {
            content: {
              role: 'model',
              parts: [
                step
                  ? { functionCall: { name: offered(tools, step[0]), args: step[1] } }
                  : { text: finished },
              ],
            },
            finishReason: 'STOP',
          },
        ],
        usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
      },
    ],
  },
};
