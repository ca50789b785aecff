import assert from 'node:assert/strict';
import { multiFileDiffOf, pathOf } from '../../src/base/showing';

describe('what an agent asks to show', () => {
  it("has a path, and is a multi-file diff only if it is a folder's changes", () => {
    const many = { path: 'd', revision: 'HEAD', many: { journal: '1' } };
    const all = [
      { file: { path: 'a' } },
      { image: { path: 'b' } },
      { diff: { path: 'c', revision: 'HEAD' } },
      { diff: many },
    ];
    assert.deepEqual(all.map(pathOf), ['a', 'b', 'c', 'd']);
    assert.deepEqual(all.map(multiFileDiffOf).filter(Boolean), [many]);
  });
});
