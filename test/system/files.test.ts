import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { watchFolder, whileBusy } from '../../src/system/files';
import { afterTest, cleansUp, scratchFolder, waitFor } from '../support/scratch';

describe('files', () => {
  cleansUp();

  for (const [code, refusals, tries, succeeds] of [
    ['EPERM', 2, 3, true],
    ['EBUSY', 9, 3, false],
    ['ENOENT', 1, 1, false],
  ]) {
    it(`are renamed in ${tries} of 3 tries, with ${refusals} refusals of ${code} ahead`, async () => {
      let made = 0;
      const rename = async () => assert.ok(made++ >= refusals, Object.assign(new Error('refused'), { code }));
      if (succeeds) await whileBusy(rename, 3);
      else await assert.rejects(whileBusy(rename, 3), { code });
      assert.equal(made, tries);
    });
  }

  it('are watched by their folder, if it is there', async () => {
    const folder = scratchFolder();
    const names = [];
    assert.equal(watchFolder(join(folder, 'none'), assert.fail), undefined);
    const watcher = watchFolder(folder, (name) => names.push(name));
    afterTest(() => watcher.close());
    writeFileSync(join(folder, 'a'), '');
    await waitFor('the change', () => names.includes('a'));
  });
});
