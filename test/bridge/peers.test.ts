import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { Peers } from '../../src/bridge/peers';
import { windowFile } from '../../src/wire/endpoints';
import { toLine } from '../../src/wire/lines';
import { Listener } from '../../src/wire/listener';
import { publish } from '../../src/wire/publisher';
import { socketPath } from '../../src/wire/runtime-folder';
import { fakeWindow, greet } from '../support/fake-window';
import { card } from '../support/inbox';
import { afterTest, cleansUp, scratchFolder, waitFor } from '../support/scratch';

describe('other windows', () => {
  cleansUp();
  let folder, peers;
  beforeEach(() => {
    folder = scratchFolder();
    peers = new Peers(folder, process.pid);
    afterTest(() => peers.dispose());
  });
  const listed = () =>
    peers
      .list()
      .map(({ name, trouble, cards }) =>
        [name, trouble, ...cards.map(({ key }) => key)].filter(Boolean).join(' '),
      )
      .join();
  const become = (expected) =>
    waitFor(`"${expected}"`, () => {
      assert.equal(listed(), expected);
      return true;
    });
  const show = (window, ...cards) => {
    window.cards = cards;
    window.cardsChanged.fire();
  };
  // A window is followed only if its process runs, so the other one goes by the pid of this one's parent.
  const other = () => fakeWindow(folder, { pid: process.ppid, name: 'other' });
  const close = { type: 'close', key: 'a' };

  async function stranger(serve) {
    const listener = new Listener({ token: 'token', serve });
    afterTest(() => listener.close());
    const pid = process.ppid;
    const endpoint = {
      version: 1,
      pid,
      name: 'other',
      folders: [],
      socket: socketPath(folder, String(pid), String(Math.random())),
      token: 'token',
    };
    await publish(listener, { folder, file: windowFile(folder, pid) }, endpoint);
  }

  it('are followed as they open, change and close', async () => {
    const own = await fakeWindow(folder);
    own.service.onDidChangeWindows(() => peers.look());
    const window = await other();
    await become('other');
    show(window, card('a'), card('b'));
    await become('other a b');
    window.service.stop();
    await become('');
    await assert.rejects(peers.act(process.ppid, close), /closed or reloaded/);
  });

  it('act only for the process of a published window, which alone reads all while recording is off', async () => {
    const window = await other();
    window.isRecording = false;
    show(window, card('a', { result: 'Secret' }));
    await peers.heardFromAll();
    assert.equal(peers.list()[0].cards[0].result, undefined);
    await assert.rejects(peers.act(process.ppid, close), /Only a VS Code window/);
    await fakeWindow(folder);
    assert.equal((await peers.act(process.ppid, close)).is, 'done');
    assert.deepEqual(
      window.actions.map(({ type }) => type),
      ['close'],
    );
    const watcher = await greet(window.endpoint(), { purpose: 'control' });
    watcher.send({ type: 'watch' });
    assert.equal((await waitFor('the cards', () => watcher.heard[1])).cards[0].result, 'Secret');
  });

  it('do nothing that reaches them after the user has been told that it failed', async () => {
    const window = await fakeWindow(folder);
    const late = await greet(window.endpoint(), { purpose: 'control' });
    late.send({ type: 'act', action: close, expiresAt: Date.now() - 1 });
    assert.match((await waitFor('the refusal', () => late.heard[1])).error, /too late/);
    assert.deepEqual(window.actions, []);
  });

  it('pile nothing up for a reader that has stopped, which then gets the newest list', async () => {
    const window = await fakeWindow(folder);
    const watcher = await greet(window.endpoint(), { purpose: 'control' });
    watcher.send({ type: 'watch' });
    await waitFor('the first list', () => watcher.heard[1]);
    watcher.socket.pause();
    for (let n = 1; n <= 200; n++) show(window, card(String(n), { result: 'x'.repeat(100_000) }));
    watcher.socket.resume();
    await waitFor('the newest list', () => watcher.heard.at(-1).cards[0]?.key === '200');
    assert.ok(watcher.heard.length < 30);
  });

  it('of release 0.1.0 are named as such, asked once, and forgotten when they close', async () => {
    let asked = 0;
    await stranger(async (socket) => {
      socket.write(toLine({ version: 1, claim: null }));
      socket
        .once('data', () => {
          asked++;
          socket.end('{}\n');
        })
        .resume();
    });
    await peers.heardFromAll();
    await peers.heardFromAll();
    assert.deepEqual([listed(), asked], ['other old', 1]);
    rmSync(windowFile(folder, process.ppid));
    await waitFor('it to go', async () => {
      await peers.look();
      return listed() === '';
    });
  });

  it('that are frozen are named as such, and listed as soon as they go on', async () => {
    const sockets = [];
    await stranger(async (socket) => {
      sockets.push(socket);
    });
    await peers.look();
    await assert.rejects(peers.act(process.ppid, close), /"other" does not answer.*Nothing was done/);
    await become('other silent');
    sockets[0].write(
      toLine({ version: 1, claim: null }) +
        toLine({ name: 'other', cards: [card('a', { phase: 'of a later release' })] }),
    );
    await become('other a');
  });
});
