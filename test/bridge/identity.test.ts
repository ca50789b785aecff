import assert from 'node:assert/strict';
import fc from 'fast-check';
import { locate } from '../../src/bridge/identity';
import { agentIn, lineageOf } from '../../src/bridge/lineage';
import { linuxProcesses, parseStat } from '../../src/system/processes/linux';
import { query } from '../../src/system/processes/query';
import { systemProcesses } from '../../src/system/processes/system';
import { awkwardText } from '../support/scratch';

/** A process table of one family line, child first. The process at index N has pid N + 1. */
const family = (...lines) => {
  const all = lines.map((line, at) => ({
    pid: at + 1,
    parent: at + 2,
    start: 's',
    name: line.split(' ')[0],
    argv: line.split(' '),
  }));
  return {
    ancestry: async () => all,
    named: async () => [],
    cwd: async () => undefined,
    variable: async () => undefined,
  };
};

describe('identity', () => {
  for (const [what, lines, terminals, expected] of [
    ['the terminal above the caller', ['shim', 'claude', 'bash'], [3], 't3'],
    ['the nearest of two terminals', ['shim', 'bash', 'script', 'bash'], [4, 2], 't2'],
    ['none outside the terminals', ['shim', 'bash'], [9], undefined],
    ["none past Codex's daemon", ['shim', 'codex app-server', 'codex', 'bash'], [4], undefined],
    ["none past Claude's daemon", ['shim', 'claude', 'claude daemon run', 'bash'], [4], undefined],
    ['none past a tmux server', ['shim', 'bash', 'tmux: server', 'bash'], [4], undefined],
    ['none past another editor', ['shim', 'bash', 'node x --type=ptyHost', 'bash'], [4], undefined],
  ]) {
    it(`finds ${what}`, async () => {
      const processes = family(...lines);
      const around = {
        processes,
        terminals: () => terminals.map((pid) => ({ pid, start: 's', id: `t${pid}`, since: 0 })),
      };
      assert.equal((await locate(await lineageOf(1, processes), around)).terminal, expected);
    });
  }

  it('does not take a reused pid for a terminal', async () => {
    const around = { terminals: () => [{ pid: 2, start: 'earlier', id: 't2' }] };
    assert.equal((await locate(await lineageOf(1, family('shim', 'bash')), around)).claim, null);
  });

  it('serves tools that need no terminal when the process table cannot be read', async () => {
    const found = await locate(await lineageOf(process.pid, linuxProcesses('/nowhere')), {
      terminals: () => [],
    });
    assert.ok(found.claim);
    assert.equal(found.terminal, undefined);
  });

  it('tells an agent that another one started', async () => {
    const nested = async (...lines) => agentIn(await family(...lines).ancestry(), true).nested;
    assert.equal(await nested('shim', 'codex', 'node /bin/codex', 'bash'), false);
    assert.equal(await nested('shim', 'claude', 'bash', 'claude', 'bash'), true);
  });
});

describe('process tables', () => {
  it("is the system's own", async () => {
    assert.equal((await systemProcesses().get(process.pid)).parent, process.ppid);
    assert.equal(await systemProcesses('win32').cwd(process.pid), undefined);
  });

  it('asks other programs in one language and zone, and takes a failure for no answer', async () => {
    assert.equal(await query(process.execPath, ['-p', 'process.env.TZ']), 'UTC\n');
    assert.equal(await query('/no/such/program', []), '');
  });

  it('reads /proc/PID/stat whatever the name', () => {
    fc.assert(
      fc.property(awkwardText(['\n', ') S 1']), (name) => {
        const info = parseStat(`42 (${name}) S 7 42 42 34819 50 4194304 1 0 0 0 0 0 0 0 20 0 1 0 999 0`);
        assert.deepEqual(
          [info.name, info.parent, info.start, info.tty, info.foreground],
          [name, 7, '999', '/dev/pts/3', 50],
        );
      }),
    );
  });
});
