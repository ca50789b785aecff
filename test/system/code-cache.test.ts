import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadBundle } from '../../src/system/code-cache';
import { scratchFolder } from '../support/scratch';

describe('a bundle with a code cache', () => {
  const source = "module.exports = { add: (a, b) => a + b, folder: __dirname, part: require('./part.js') };";
  let folder;
  let cacheFile;
  beforeEach(() => {
    folder = scratchFolder();
    cacheFile = join(folder, 'cache');
    writeFileSync(join(folder, 'part.js'), "module.exports = 'beside it';");
  });
  // V8 remembers each script that it has compiled by its name, so each load needs a new one.
  let loads = 0;
  function load(text = source) {
    const bundle = join(folder, `bundle-${loads++}.js`);
    writeFileSync(bundle, text);
    return loadBundle(bundle, cacheFile);
  }
  const outcome = ({ exports, usedCache }) => [exports.add(1, 2), exports.folder, exports.part, usedCache];

  it('runs from its source at first, and then from the cache', async () => {
    const first = load();
    assert.deepEqual(outcome(first), [3, folder, 'beside it', false]);
    await first.saveCache();
    assert.deepEqual(outcome(load()), [3, folder, 'beside it', true]);
  });

  for (const [what, damage] of [
    ['empty', () => Buffer.alloc(0)],
    ['cut short', (cache) => cache.subarray(0, cache.length >> 1)],
    ['half zeros', (cache) => cache.fill(0, cache.length >> 1)],
  ]) {
    it(`runs from its source if the cache is ${what}`, async () => {
      await load().saveCache();
      writeFileSync(cacheFile, damage(readFileSync(cacheFile)));
      assert.deepEqual(outcome(load()), [3, folder, 'beside it', false]);
    });
  }

  it('runs from its source if the cache cannot be read', () => {
    mkdirSync(cacheFile);
    assert.deepEqual(outcome(load()), [3, folder, 'beside it', false]);
  });

  it('runs from its source if the cache is that of another source of the same length', async () => {
    await load().saveCache();
    assert.deepEqual(outcome(load(source.replace('a + b', 'a - b'))), [-1, folder, 'beside it', false]);
  });

  it("runs from its source if the cache is another runtime's", async () => {
    process.versions.electron = '1.0.0';
    await load()
      .saveCache()
      .finally(() => delete process.versions.electron);
    assert.deepEqual(outcome(load()), [3, folder, 'beside it', false]);
  });

  it("gives the bundle's own line in an error", () => {
    assert.throws(() => load("\nthrow new Error('On line two.');"), { stack: /bundle-\d+\.js:2:7/ });
  });
});
