import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import { SerialQueue } from '../../src/base/serial-queue';

describe('a serial queue', () => {
  it('starts a job only when the one before it has ended, even if that one failed', async () => {
    const queue = new SerialQueue();
    const ended = [];
    const first = queue.run(async () => {
      await turn();
      ended.push('first');
      throw new Error('broken');
    });
    const second = queue.run(async () => {
      ended.push('second');
      return 2;
    });
    await assert.rejects(first, /broken/);
    assert.equal(await second, 2);
    assert.deepEqual(ended, ['first', 'second']);
  });
});
