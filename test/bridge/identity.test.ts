import assert from 'node:assert/strict';
import fc from 'fast-check';
import { locate } from '../../src/bridge/identity';
import { agentIn, lineageOf } from '../../src/bridge/lineage';
import { linuxProcesses, parseStat } from '../../src/bridge/processes/linux';
import { macProcesses } from '../../src/bridge/processes/macos';
import { query, systemProcesses } from '../../src/bridge/processes/system';
import { windowsProcesses } from '../../src/bridge/processes/windows';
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

  it("reads macOS's ps and lsof", async () => {
    const ps = [
      '    1     0     1     0 4004 Ss   ??       Mon Dec  7 09:00:01 2026     /sbin/launchd',
      '  700     1   700     0 4004 S    ??       Mon Dec  7 09:10:00 2026     /Applications/Visual Studio Code.app/Contents/MacOS/Electron',
      '  801   700   801   900 4006 Ss   ttys003  Mon Dec  7 09:11:00 2026     /bin/zsh -il',
      '  900   801   900   900 4006 S+   ttys003  Fri Dec 25 10:00:00 2026     node /Users/a b/bin/gemini --resume',
    ].join('\n');
    const table = macProcesses(async (program, args) =>
      program.endsWith('lsof')
        ? 'p900\nfcwd\nn/Users/a b\n'
        : args.includes('-E')
          ? 'zsh TMUX=/tmp/a b,1,0 HOME=/h\n'
          : ps,
    );
    const chain = await table.ancestry(900);
    assert.deepEqual(
      chain.map(({ pid }) => pid),
      [900, 801, 700, 1],
    );
    assert.deepEqual([chain[1].name, chain[1].tty, chain[1].foreground], ['zsh', '/dev/ttys003', 900]);
    assert.equal(agentIn(chain, false).kind, 'gemini');
    assert.deepEqual(
      [await table.cwd(900), await table.variable(801, 'TMUX')],
      ['/Users/a b', '/tmp/a b,1,0'],
    );
    assert.equal((await table.named(/^zsh$/))[0].pid, 801);
    assert.equal((await table.get(1)).name, 'launchd');
  });

  it("reads Windows's process list, where a parent's pid may have been reused", async () => {
    const rows = [
      {
        pid: 30,
        parent: 20,
        name: 'node.exe',
        line: '"C:\\Program Files\\nodejs\\node.exe" "C:\\A B\\codex.js"',
        start: '300',
      },
      { pid: 20, parent: 10, name: 'pwsh.exe', line: null, start: '200' },
      { pid: 10, parent: 4, name: 'younger.exe', line: 'younger', start: '400' },
    ];
    const table = windowsProcesses(async () => rows.map((row) => JSON.stringify(row)).join('\r\n'));
    const chain = await table.ancestry(30);
    assert.deepEqual(
      chain.map(({ pid }) => pid),
      [30, 20],
    );
    assert.equal(agentIn(chain, false).kind, 'codex');
    assert.deepEqual([await table.cwd(30), await table.variable(30, 'TMUX')], [undefined, undefined]);
    assert.deepEqual((await Promise.all([table.get(30), table.get(99)])).map(Boolean), [true, false]);
    assert.deepEqual([(await table.get(20)).name, (await table.named(/pwsh/)).length], ['pwsh.exe', 1]);
  });
});
