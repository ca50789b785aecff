import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import { forEachInParallel } from '../../src/review/parallel';

describe('work on many files', () => {
  it('fails with the first error, and only once all of it has ended', async () => {
    const ended = [];
    const work = forEachInParallel([1, 2, 3], async (item) => {
      if (item === 1) throw new Error('The first');
      await turn();
      ended.push(item);
      if (item === 3) throw new Error('The last');
    });
    await assert.rejects(work, /^Error: The first$/);
    assert.deepEqual(ended, [2, 3]);
  });
});
