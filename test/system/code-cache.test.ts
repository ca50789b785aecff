import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadBundle } from '../../src/system/code-cache';
import { scratchFolder } from '../support/scratch';

describe('a bundle with a code cache', () => {
  const source = "module.exports = { add: (a, b) => a + b, folder: __dirname, part: require('./part.js') };";
  let folder;
  beforeEach(() => {
    folder = scratchFolder();
    writeFileSync(join(folder, 'part.js'), "module.exports = 'beside it';");
  });
  // V8 remembers each script that it has compiled by its name, so each load needs a new one.
  let loads = 0;
  const load = (cache?, text = source) => loadBundle(join(folder, `bundle-${loads++}.js`), text, cache);
  async function savedCache() {
    await load().saveCache(join(folder, 'cache'));
    return readFileSync(join(folder, 'cache'));
  }
  const outcome = ({ exports, usedCache }) => [exports.add(1, 2), exports.folder, exports.part, usedCache];

  it('runs from its source at first, and then from the cache', async () => {
    assert.deepEqual(outcome(load()), [3, folder, 'beside it', false]);
    assert.deepEqual(outcome(load(await savedCache())), [3, folder, 'beside it', true]);
  });

  for (const [what, damage] of [
    ['empty', () => Buffer.alloc(0)],
    ['cut short', (cache) => cache.subarray(0, cache.length / 2)],
    ["another V8's", (cache) => cache.fill(0, 4, 8)],
  ]) {
    it(`runs from its source if the cache is ${what}`, async () => {
      assert.deepEqual(outcome(load(damage(await savedCache()))), [3, folder, 'beside it', false]);
    });
  }

  it("gives the bundle's own line in an error", () => {
    assert.throws(() => load(undefined, "\nthrow new Error('On line two.');"), {
      stack: /bundle-\d+\.js:2:7/,
    });
  });
});
