import assert from 'node:assert/strict';
import { Turns } from '../../src/bridge/turns';

describe('turns', () => {
  it('let other work in between callers once a slice is used up, and keep their order', async () => {
    const [turns, order] = [new Turns(), []];
    assert.equal(turns.take(), undefined);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    const calls = ['a', 'b'].map((name) => turns.take().then(() => order.push(name)));
    setImmediate(() => order.push('other'));
    await Promise.all(calls);
    assert.deepEqual(order, ['a', 'other', 'b']);
  });
});
