import assert from 'node:assert/strict';
import { createHook } from 'node:async_hooks';
import { chmodSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { peerReader } from '../../src/system/peer';
import { isListening } from '../../src/wire/endpoints';
import { limits } from '../../src/wire/limits';
import { fakeWindow, greet } from '../support/fake-window';
import { afterTest, cleansUp, itOnPosix, onWindows, scratchFolder, waitFor } from '../support/scratch';

const title = (text) => ({ name: 'set_session_title', arguments: { title: text } });

describe('the socket service', () => {
  cleansUp();
  let folder, window;
  beforeEach(async () => {
    folder = join(scratchFolder(), 'run');
    window = await fakeWindow(folder);
  });
  const session = async (fields?) => {
    const peer = await greet(window.endpoint(), fields);
    await peer.initialize();
    return peer;
  };

  itOnPosix('publishes a private folder, socket and file', () => {
    const modes = [folder, window.endpoint().socket, join(folder, `${process.pid}.json`)].map(
      (path) => statSync(path).mode & 0o777,
    );
    assert.deepEqual(modes, [0o700, 0o600, 0o600]);
  });

  for (const [what, hello, reason] of [
    // Node gives no way to ask who is at the other end of a named pipe.
    ...(onWindows ? [] : [['claims another pid', { pid: process.ppid }, /kernel/]]),
    ['has no pid', { pid: 'me' }, /no pid/],
    ['has a wrong token', { token: 'guess' }, /token/],
    ['is of another version', { version: 2 }, /version 1/],
    ['is not JSON', 'GET / HTTP/1.1', /version 1/],
    ['is too long', { padding: 'x'.repeat(limits.helloBytes) }, /longer/],
  ]) {
    it(`drops a hello that ${what}`, async () => {
      const peer = await greet(window.endpoint(), hello);
      assert.match(peer.welcome.error, reason);
      await peer.dropped();
    });
  }

  itOnPosix('takes no peer whose credentials cannot be read', () => {
    assert.throws(() => peerReader()({}), /no descriptor/);
    assert.throws(() => peerReader()({ _handle: { fd: 99_999 } }), /did not name/);
  });

  it('ignores unknown fields in a hello', async () => {
    assert.equal((await greet(window.endpoint(), { future: true })).welcome.claim.distance, 0);
  });

  for (const [what, line] of [
    ['garbage', 'garbage'],
    ['an oversize line', JSON.stringify('x'.repeat(limits.messageBytes))],
    ['deep nesting', `{"jsonrpc":"2.0","method":"m","params":${'{"a":'.repeat(99)}1${'}'.repeat(100)}`],
  ]) {
    it(`disconnects on ${what}, and serves the others`, async () => {
      const bad = await session();
      const good = await session();
      bad.send(line);
      await bad.dropped();
      assert.equal(
        (await good.request(1, 'tools/call', title('fine'))).result.structuredContent.title,
        'fine',
      );
    });
  }

  it('answers a request that is JSON-RPC but not MCP', async () => {
    assert.equal((await (await session()).request(1, 'tools/list', { _meta: 5 })).error.code, -32600);
  });

  it('refuses the call after the 32nd in flight, and finishes the others after a half-close', async () => {
    const peer = await session();
    let open;
    window.gate = new Promise((resolve) => {
      open = resolve;
    });
    const calls = Array.from({ length: 33 }, (_, id) => peer.request(id, 'tools/call', title('x')));
    assert.match((await calls.pop()).error.message, /More than 32/);
    // A named pipe has no half-close.
    if (!onWindows) peer.socket.end();
    open();
    assert.ok((await Promise.all(calls)).every(({ result }) => result.structuredContent));
    if (!onWindows) await peer.dropped();
  });

  it('stalls a flooder that does not read, and nobody else', async () => {
    const flooder = await session();
    const good = await session();
    flooder.socket.pause();
    for (let id = 0; id < 100_000; id++) flooder.send({ jsonrpc: '2.0', id, method: 'tools/list' });
    for (let id = 0; id < 50; id++) assert.ok((await good.request(id, 'tools/list')).result);
    assert.ok(flooder.socket.writableLength > 1_000_000);
  });

  it('refuses the connection after the 256th, with the reason', async () => {
    await Promise.all(Array.from({ length: limits.connections }, () => greet(window.endpoint())));
    assert.match((await greet(window.endpoint())).welcome.error, /256 connections/);
  });

  it('puts its folder back when a cleaner removes it, and keeps its connections', async () => {
    const peer = await session();
    rmSync(folder, { recursive: true });
    await waitFor('the endpoint', () => window.endpoint());
    assert.ok((await greet(window.endpoint())).welcome.claim);
    assert.ok((await peer.request(1, 'tools/list')).result);
  });

  itOnPosix('reports a folder that it cannot trust, and recovers', async () => {
    chmodSync(folder, 0o777);
    await window.service.publish();
    assert.match(window.problem, /open to other users/);
    chmodSync(folder, 0o700);
    await window.service.publish();
    assert.equal(window.problem, undefined);
  });

  it('closes live connections and leaves no file when it stops', async () => {
    const { socket } = window.endpoint();
    const peer = await session();
    window.service.stop();
    await peer.dropped();
    assert.deepEqual([window.endpoint(), await isListening(socket)], [undefined, false]);
    assert.deepEqual(readdirSync(folder), []);
  });

  it('opens no port, and no connection to one', async () => {
    const opened = [];
    const hook = createHook({
      init: (_id, type) => {
        if (/^(TCP|UDP|GETADDRINFO|PIPESERVER)/.test(type)) opened.push(type);
      },
    });
    afterTest(() => hook.disable());
    hook.enable();
    const peer = await greet((await fakeWindow(scratchFolder())).endpoint());
    await peer.initialize();
    await peer.request(1, 'tools/call', title('x'));
    assert.deepEqual(opened, ['PIPESERVERWRAP']);
  });

  it('logs no argument', async () => {
    const peer = await session();
    await peer.request(1, 'tools/call', title('secret'));
    await peer.request(2, 'tools/call', { name: 'secret', arguments: { secret: 1 } });
    assert.match(String(window.log), /set_session_title/);
    assert.doesNotMatch(String(window.log), /secret/);
  });

  it('answers one request on a control link', async () => {
    const peer = await greet(window.endpoint(), { purpose: 'control' });
    peer.send({ type: 'doctor' });
    await peer.dropped();
    assert.equal(peer.heard[1].terminal, 't1');
  });

  for (const type of ['of a later release', 'constructor', 7]) {
    it(`gives an empty answer to the control request ${type}`, async () => {
      const peer = await greet(window.endpoint(), { purpose: 'control' });
      peer.send({ type });
      await peer.dropped();
      assert.deepEqual([peer.heard[1], window.controls], [{}, []]);
    });
  }
});
