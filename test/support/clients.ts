import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterTest, cli, waitFor } from './scratch';

export const clientKinds = ['SDK 1', 'SDK 2, older era', 'SDK 2, 2026-07-28'];

/** A real MCP client over a pair of streams. `ask` makes it one that can put questions to its user. */
export async function connectClient(input, output, { kind = clientKinds[0], title, ask } = {}) {
  const [answered, notified] = [[], []];
  const transport = {
    async start() {
      createInterface({ input })
        .on('line', (line) => {
          const message = JSON.parse(line);
          if (message.method) notified.push(message.method);
          else answered.push(message.id);
          transport.onmessage?.(message);
        })
        .on('error', () => undefined);
      input.on('close', () => transport.onclose?.());
    },
    send: async (message) => void output.write(`${JSON.stringify(message)}\n`),
    close: async () => void output.end(),
  };
  const info = { name: 'test-client', title, version: '1' };
  const capabilities = ask ? { elicitation: { form: {} } } : {};
  const [old, modern] = [kind === clientKinds[0], kind === clientKinds[2]];
  const client = old
    ? new OldClient(info, { capabilities })
    : new Client(info, { capabilities, ...(modern && { versionNegotiation: { mode: 'auto' } }) });
  if (ask)
    client.setRequestHandler(old ? ElicitRequestSchema : 'elicitation/create', ({ params }) => ask(params));
  await client.connect(transport);
  if (modern) {
    assert.equal(client.getNegotiatedProtocolVersion(), '2026-07-28');
    await client.listen({ toolsListChanged: true });
  }
  const raw = (name, args = {}, options = {}) =>
    old
      ? client.callTool({ name, arguments: args }, undefined, options)
      : client.callTool({ name, arguments: args }, options);
  return {
    client,
    raw,
    answered,
    changes: () => notified.filter((method) => method === 'notifications/tools/list_changed').length,
    tools: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, args?, options?) {
      const result = await raw(name, args, options);
      assert.ok(!result.isError, `${name} failed: ${result.content[0]?.text}`);
      return result.structuredContent;
    },
    async fails(name, args, pattern) {
      const result = await raw(name, args);
      assert.ok(result.isError, `${name} should have failed, but gave ${result.content[0]?.text}`);
      assert.match(result.content[0].text, pattern);
    },
    close: () => client.close(),
  };
}

/** Starts the built command with nothing in its environment but `env`. */
export function startCli(args, env, options = {}) {
  const child = spawn(process.execPath, [cli, ...args], { env, ...options });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
  child.stdin.on('error', () => undefined);
  const ended = new Promise((resolve) => child.on('close', (status) => resolve({ status, ...output })));
  afterTest(async () => {
    child.stdin.end();
    const timer = setTimeout(() => child.kill(), 300);
    await ended;
    clearTimeout(timer);
  });
  return Object.assign(child, { ended, output });
}

export function runCli(args, env, { input = '', ...options } = {}) {
  const child = startCli(args, env, options);
  child.stdin.end(input);
  return child.ended;
}

export async function connectCli(args, env, options = {}) {
  const child = startCli(args, env, { cwd: options.cwd });
  return { ...(await connectClient(child.stdout, child.stdin, options)), child };
}

/** Speaks lines of JSON by hand, for what an SDK would never send. */
export function byHand(input, output) {
  const heard = [];
  createInterface({ input })
    .on('line', (line) => heard.push(JSON.parse(line)))
    .on('error', () => undefined);
  const send = (message) =>
    output.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\n`);
  const answer = (id) =>
    waitFor(`the answer to ${id}`, () => heard.find((message) => message.id === id && !message.method));
  const request = (id, method, params = {}) => (send({ jsonrpc: '2.0', id, method, params }), answer(id));
  const initialize = () =>
    request('init', 'initialize', {
      protocolVersion: '2025-11-25',
      capabilities: {},
      clientInfo: { name: 'hand', version: '1' },
    });
  return { heard, send, answer, request, initialize };
}
