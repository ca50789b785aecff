import assert from 'node:assert/strict';
import { Registry } from '../../src/agents/registry';
import { codex } from '../../src/agents/vendors/codex';
import { Connection } from '../../src/bridge/connection';
import { frontEndOf } from '../../src/bridge/front-ends';

describe("a caller under Codex's daemon", () => {
  it('has the terminal of its front end, and never that of the next one', async () => {
    const process = (pid, parent, line) => ({
      pid,
      parent,
      start: '1',
      name: 'codex',
      argv: line.split(' '),
    });
    let front = process(3, 4, 'codex');
    const processes = {
      named: async () => [front],
      cwd: async () => '/a',
      ancestry: async () => [front, process(front.parent, 0, 'bash')],
    };
    const host = {
      processes,
      registry: () => new Registry(),
      terminals: () => [4, 6].map((pid) => ({ pid, start: '1', id: `t${pid}` })),
    };
    const connection = new Connection(
      1,
      { cwd: '/a' },
      { chain: [{ pid: 1, start: '5', argv: [] }], daemonOf: codex },
      host,
      () => undefined,
    );
    assert.equal((await connection.locate()).caller.terminal, 't4');
    front = process(5, 6, 'codex');
    assert.equal((await connection.locate()).caller.terminal, undefined);
  });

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
      'undecidable',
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
      'undecidable',
    ],
    [
      'none beside one that may have resumed there',
      [
        ['codex', '/a'],
        ['codex resume', '/b'],
      ],
      'undecidable',
    ],
    [
      'none beside one whose folder is hidden',
      [
        ['codex', '/a'],
        ['codex', undefined],
      ],
      'undecidable',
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
