import assert from 'node:assert/strict';
import { setRecent } from '../../src/base/recent';

describe('a cache of recent entries', () => {
  it('drops the entry that was set longest ago, and counts one that is set again as new', () => {
    const cache = new Map();
    for (const [at, key] of ['a', 'b', 'c', 'a', 'd'].entries()) setRecent(cache, key, at, 3);
    assert.deepEqual(Object.fromEntries(cache), { c: 2, a: 3, d: 4 });
  });
});
