import assert from 'node:assert/strict';
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { justOpened } from '../../src/agents/conversation-locks';
import { cleansUp, scratchFolder } from '../support/scratch';

describe('the conversation that an agent has just opened', () => {
  cleansUp();

  for (const [what, ages, expected] of [
    ['the one with a new lock', { 'a-1.lock': 60, 'b-2.lock': 1, '.coordination.lock': 0 }, 'b-2'],
    ['none if the tools were listed for another reason', { 'a-1.lock': 60 }, undefined],
    ['none of two', { 'a-1.lock': 1, 'b-2.lock': 1 }, undefined],
  ]) {
    it(`is ${what}`, async () => {
      const folder = scratchFolder();
      const now = 1_800_000_000;
      for (const [name, seconds] of Object.entries(ages)) {
        writeFileSync(join(folder, name), '');
        utimesSync(join(folder, name), now - seconds, now - seconds);
      }
      assert.equal(await justOpened(folder, now * 1_000), expected);
    });
  }
});
