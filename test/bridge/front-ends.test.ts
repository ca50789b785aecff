import assert from 'node:assert/strict';
import { codex } from '../../src/agents/codex';
import { frontEndOf } from '../../src/bridge/front-ends';

describe("a caller under Codex's daemon", () => {
  for (const [what, fronts, expected] of [
    [
      'the one front end in its folder',
      [
        ['codex', '/a'],
        ['codex', '/b'],
      ],
      1,
    ],
    [
      'none of two',
      [
        ['codex', '/a'],
        ['codex', '/a'],
      ],
      undefined,
    ],
    [
      'the one beside a Codex that uses no daemon',
      [
        ['codex --no-daemon', '/a'],
        ['codex', '/a'],
      ],
      2,
    ],
    [
      'none beside one that was sent there with -C',
      [
        ['codex', '/a'],
        ['codex -C ../a', '/b'],
      ],
      undefined,
    ],
    [
      'none beside one that may have resumed there',
      [
        ['codex', '/a'],
        ['codex resume', '/b'],
      ],
      undefined,
    ],
    [
      'none beside one whose folder is hidden',
      [
        ['codex', '/a'],
        ['codex', undefined],
      ],
      undefined,
    ],
    ['none that started after it', [['codex', '/a', '9']], undefined],
  ]) {
    it(`belongs to ${what}`, async () => {
      const all = fronts.map(([line, , start = '1'], at) => ({
        pid: at + 1,
        name: 'codex',
        start,
        argv: line.split(' '),
      }));
      const processes = {
        named: async () => all,
        ancestry: async (pid) => [all[pid - 1]],
        cwd: async (pid) => fronts[pid - 1][1],
      };
      assert.equal(await frontEndOf({ chain: [{ start: '5' }], daemonOf: codex }, '/a', processes), expected);
    });
  }
});
