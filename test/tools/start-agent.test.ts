import assert from 'node:assert/strict';
import { prepareCall } from '../../src/tools/arguments';
import { startAgent } from '../../src/tools/editor/terminal-tools';

describe("start_agent's worktree", () => {
  for (const [given, taken] of [
    ['false', false],
    ['true', true],
    [true, true],
    ['fix/false', 'fix/false'],
  ]) {
    it(`takes ${JSON.stringify(given)} as ${JSON.stringify(taken)}`, () => {
      assert.equal(prepareCall(startAgent, { prompt: 'go', worktree: given }).args.worktree, taken);
    });
  }
});
