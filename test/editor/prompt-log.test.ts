import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { justLogged } from '../../src/editor/agents/prompt-log';
import { cleansUp, scratchFolder } from '../support/scratch';

describe("an agent's logged prompt", () => {
  cleansUp();

  for (const [what, ages, expected] of [
    ['is found although the sign of its turn came late', [25, 8], '8'],
    ['is not one from before the agent was idle', [25], undefined],
    ['is not guessed among two', [9, 8], undefined],
  ]) {
    it(what, async () => {
      const file = join(scratchFolder(), 'history.jsonl');
      const line = (age) =>
        JSON.stringify({ session_id: 'c', ts: Date.now() / 1000 - age, text: String(age) });
      writeFileSync(file, ages.map(line).join('\n'));
      assert.equal((await justLogged(file, Date.now() - 15_000))?.prompt, expected);
    });
  }
});
