import assert from 'node:assert/strict';
import { Registry } from '../../src/agents/registry';
import { Connection } from '../../src/bridge/connection';
import { locate } from '../../src/bridge/identity';
import { agentIn } from '../../src/agents/processes';
import { lineageOf } from '../../src/bridge/lineage';
import { linuxProcesses } from '../../src/system/processes/linux';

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

  const connectionTo = async (processes, terminal) => {
    const host = {
      processes,
      registry: () => new Registry(),
      terminals: () => [{ pid: terminal, start: 's', id: 't', since: 0 }],
    };
    return new Connection(1, { cwd: '/' }, await lineageOf(1, processes), host, () => undefined);
  };

  it('asks again at the next call if the process table did not answer', async () => {
    const { ancestry, ...rest } = family('shim', 'bash');
    let failures = 2;
    const processes = {
      ...rest,
      ancestry: () => (failures-- > 0 ? Promise.reject(new Error()) : ancestry()),
    };
    const connection = await connectionTo(processes, 2);
    assert.equal((await connection.locate()).caller.terminal, undefined);
    assert.equal((await connection.locate()).caller.terminal, 't');
  });

  for (const [what, tty, expected] of [
    ['loses its terminal when the client of its screen session ends', '/dev/pts/2', undefined],
    ['keeps its terminal when only a wrapper ends', '/dev/pts/1', 't'],
  ]) {
    it(what, async () => {
      const link = (pid, on) => ({ pid, start: 's', name: 'x', argv: [], tty: on });
      let chain = [link(process.pid, tty), link(2 ** 30 - 4, '/dev/pts/1'), link(process.ppid, '/dev/pts/1')];
      const connection = await connectionTo({ ancestry: async () => chain }, process.ppid);
      assert.equal((await connection.locate()).caller.terminal, 't');
      chain = chain.slice(0, 1);
      assert.equal((await connection.locate()).caller.terminal, expected);
    });
  }

  it('tells an agent that another one started', async () => {
    const nested = async (...lines) => agentIn(await family(...lines).ancestry(), true).nested;
    assert.equal(await nested('shim', 'codex', 'node /bin/codex', 'bash'), false);
    assert.equal(await nested('shim', 'claude', 'bash', 'claude', 'bash'), true);
  });
});
