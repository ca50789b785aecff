import assert from 'node:assert/strict';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { Emitter } from '../../src/base/events';
import { servePeer } from '../../src/bridge/sharing';

describe("a watcher of a window's agents", () => {
  let listeners, shared;
  beforeEach(() => {
    const changes = new Emitter();
    listeners = 0;
    shared = {
      own: () => ({ cards: [] }),
      onDidChangeOwn(listener) {
        const subscription = changes.event(listener);
        listeners++;
        return {
          dispose() {
            listeners--;
            subscription.dispose();
          },
        };
      },
    };
  });
  const watch = (socket) => servePeer(socket, { type: 'watch' }, true, shared);

  it('is let go when it ends its side', async () => {
    const socket = new PassThrough({ autoDestroy: false });
    await watch(socket);
    assert.equal(listeners, 1);
    await once(socket.end(), 'close');
    assert.equal(listeners, 0);
  });

  it('is not served if it has already ended its side', async () => {
    const socket = new PassThrough({ autoDestroy: false });
    await once(socket.end().resume(), 'end');
    await watch(socket);
    assert.deepEqual([listeners, socket.destroyed], [0, true]);
  });
});
