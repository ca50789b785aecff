import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import fc from 'fast-check';
import { waitFor } from '../../scripts/wait';
import { limits } from '../../src/wire/limits';
import { connectCli } from '../../test/support/clients';
import { greet } from '../../test/support/fake-window';

const spareMiB = 512;

/** Sends some lines on a new connection, and resolves to all that came back before the window closed it. */
const sendAndClose = (path, text) =>
  new Promise((resolve, reject) => {
    let heard = '';
    const socket = connect(path)
      .on('error', () => undefined)
      .setTimeout(10_000, () => reject(new Error(`No end after ${text.slice(0, 200)}`)));
    socket
      .on('data', (chunk) => (heard += chunk))
      .on('close', () => resolve(heard))
      .end(text);
  });

async function inParallel(items, job) {
  const queue = items.values();
  await Promise.all(
    Array.from({ length: 16 }, async () => {
      for (const item of queue) await job(item);
    }),
  );
}

export async function garbage({ editor, window }) {
  const { pid } = window.driver;
  const data = Number(/VmData:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024;
  execFileSync('prlimit', [`--pid=${pid}`, `--data=${data + spareMiB * 2 ** 20}:`]);
  const [bystander, endpoint] = [await window.agent(), window.endpoint()];
  const tally = { going: true, calls: 0, slowest: 0 };
  const watching = (async () => {
    for (; tally.going; tally.calls++) {
      const began = Date.now();
      await bystander.call('list_terminals');
      tally.slowest = Math.max(tally.slowest, Date.now() - began);
    }
  })();

  const hello = (fields = {}) =>
    `${JSON.stringify({ version: 1, pid: process.pid, token: endpoint.token, attach: true, ...fields })}\n`;
  const junk = fc.oneof(fc.string({ unit: 'binary' }), fc.json({ maxDepth: 3 })).map((text) => `${text}\n`);
  const spoiled = fc
    .tuple(fc.constantFrom('version', 'pid', 'token'), fc.jsonValue({ maxDepth: 2 }))
    .map(([key, value]) => hello({ [key]: value === 1 ? 2 : value }));
  await inParallel(fc.sample(fc.oneof(junk, spoiled), 20_000), async (text) =>
    assert.match(await sendAndClose(endpoint.socket, text), /"error"/),
  );
  const value = fc.jsonValue({ maxDepth: 2 });
  const frame = fc.record(
    {
      jsonrpc: fc.constant('2.0'),
      id: value,
      method: fc.oneof(value, fc.constantFrom('initialize', 'tools/call', 'subscriptions/listen')),
      params: value,
    },
    { requiredKeys: [] },
  );
  await inParallel(
    fc.sample(
      fc.oneof(
        junk,
        frame.map((one) => `${JSON.stringify(one)}\n`),
      ),
      20_000,
    ),
    (text) => sendAndClose(endpoint.socket, hello() + text),
  );

  // One unknown argument in each call keeps a lucky one from running.
  const env = { TERMSPAN_RUNTIME_DIR: editor.profile.runtime, NODE_OPTIONS: '--max-old-space-size=64' };
  const agent = await connectCli(['mcp', '--window=project'], env);
  const { tools } = await agent.client.listTools();
  const calls = fc.oneof(
    ...tools.map(({ name, inputSchema }) =>
      fc.tuple(
        fc.constant(name),
        fc.dictionary(fc.constantFrom('x', ...Object.keys(inputSchema.properties ?? {})), value, {
          maxKeys: 4,
        }),
      ),
    ),
  );
  await inParallel(fc.sample(calls, 60_000), ([name, args]) =>
    agent.fails(name, { ...args, unknown: 1 }, /^Invalid arguments/),
  );

  const sized = (make, bytes) => make('x'.repeat(bytes - Buffer.byteLength(make('').trimEnd())));
  const ping = (params) => `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping', params })}\n`;
  const nested = (depth) => (depth > 1 ? { a: nested(depth - 1) } : {});
  for (const [limit, text, accepted] of [
    [limits.helloBytes, (n) => sized((pad) => hello({ pad }), n), /"claim"/],
    [limits.messageBytes, (n) => hello() + sized((pad) => ping({ pad }), n), /"id":1/],
    [limits.messageDepth, (n) => hello() + ping(nested(n - 1)), /"id":1/],
  ]) {
    for (const n of [limit - 1, limit, limit + 1, 10 * limit])
      assert.equal(
        accepted.test(await sendAndClose(endpoint.socket, text(n))),
        n <= limit,
        `${n} of ${limit}`,
      );
  }
  await assert.rejects(
    agent.raw('notify_user', { message: 'x'.repeat(10 * limits.messageBytes) }),
    /larger than/,
  );
  for (const n of [31, 32, 320]) {
    const waits = Array.from({ length: n }, () =>
      agent.raw('wait_for_terminal', { terminal: bystander.terminal.id, timeout: 1 }),
    );
    assert.equal(
      (await Promise.allSettled(waits)).filter(({ value: result }) => result).length,
      Math.min(n, limits.callsInFlight),
    );
  }
  const crowd = [];
  while (crowd.length < 10 * limits.connections)
    crowd.push(...(await Promise.all(Array.from({ length: 64 }, () => greet(endpoint)))));
  assert.equal(crowd.filter(({ welcome }) => !welcome.error).length, limits.connections - 2);
  for (const { socket } of crowd) socket.destroy();
  await waitFor('room again', async () => !(await greet(endpoint)).welcome.error);
  tally.going = false;
  await watching;
  assert.equal(await window.run(() => process.pid), pid);
  execFileSync('prlimit', [`--pid=${pid}`, '--data=unlimited:']);
  return `all refused, with no crash or hang, in ${spareMiB} MiB of spare memory; a bystander's ${tally.calls} calls all worked, the slowest in ${tally.slowest} ms`;
}
