import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { dist } from '../../scripts/places';
import { recognise } from '../../src/agents/recognise';
import { foregroundOf } from '../../src/system/processes/foreground';
import { linuxProcesses, parseStat } from '../../src/system/processes/linux';
import { macProcesses, parseArguments } from '../../src/system/processes/macos';
import { query } from '../../src/system/processes/query';
import { startTimeOf } from '../../src/system/processes/start-time';
import { systemProcesses } from '../../src/system/processes/system';
import { withRetries, livenessOf } from '../../src/system/processes/table';
import { windowsProcesses } from '../../src/system/processes/windows';
import { fakeClock } from '../support/clock';
import { awkwardText, cleansUp, scratchFolder } from '../support/scratch';

const pidsOf = (processes) => processes.map(({ pid }) => pid);

describe("this system's process table", () => {
  it('knows this process', async () => {
    const table = systemProcesses(dist);
    const self = await table.get(process.pid);
    assert.deepEqual([self.parent, await table.cwd(process.pid)], [process.ppid, process.cwd()]);
    assert.equal((await table.ancestry(process.pid))[0].start, self.start);
    assert.ok(pidsOf(await table.named(/^/)).includes(process.pid));
    assert.equal(await table.variable(process.pid, 'PATH'), process.env.PATH);
    assert.deepEqual(
      await Promise.all(
        [self, { ...self, start: '1' }, { pid: 2 ** 30 - 4, start: '1' }].map((one) =>
          livenessOf(table, one),
        ),
      ),
      ['alive', 'gone', 'gone'],
    );
  });

  it('asks other programs in one language and zone, and takes a failure for no answer', async () => {
    assert.equal(await query(process.execPath, ['-p', 'process.env.TZ']), 'UTC\n');
    await assert.rejects(query(process.execPath, ['-e', 'process.exit(1)']), /status 1/);
  });
});

describe("a process's start", () => {
  it('is a time of day, from the count that each system gives', () => {
    assert.equal(startTimeOf({ start: '1700000000' }, 'darwin'), 1_700_000_000_000);
    assert.equal(startTimeOf({ start: '133444736005000000' }, 'win32'), 1_700_000_000_500);
    assert.equal(startTimeOf({ start: '9'.repeat(14) }, 'linux'), 0);
  });
});

describe('a query that fails', () => {
  const failing = (times) => {
    const answer = (value) => async () => (times-- > 0 ? Promise.reject(new Error('EMFILE')) : value);
    const table = {
      get: answer({ pid: 1, start: '5' }),
      cwd: answer('/a'),
      variable: answer('x'),
      children: answer([]),
    };
    return withRetries(async () => table, fakeClock());
  };

  it('is asked again', async () => {
    assert.equal(await livenessOf(failing(2), { pid: 1, start: '5' }), 'alive');
    assert.deepEqual([await failing(2).cwd(1), await failing(2).children(1)], ['/a', []]);
  });

  it('never passes for a process that is gone, or a terminal that is idle', async () => {
    assert.equal(await livenessOf(failing(3), { pid: 1, start: '5' }), 'unknown');
    assert.match((await foregroundOf(failing(3), 1)).program, /could not be identified/);
    assert.deepEqual([await failing(3).cwd(1), await failing(3).variable(1, 'A')], [undefined, undefined]);
  });
});

describe('the process table of Linux', () => {
  cleansUp();
  const stat = (pid, name, parent) =>
    `${pid} (${name}) S ${parent} 42 42 34819 50 4194304 1 0 0 0 0 0 0 0 20 0 1 0 999 0`;

  it('reads /proc/PID/stat whatever the name', () => {
    fc.assert(
      fc.property(awkwardText(['\n', ') S 1']), (name) => {
        const info = parseStat(stat(42, name, 7));
        assert.deepEqual(
          [info.name, info.parent, info.start, info.tty, info.foreground],
          [name, 7, '999', '/dev/pts/3', 50],
        );
      }),
    );
  });

  it('tells a process that is gone from a file that cannot be read', async () => {
    const root = scratchFolder();
    for (const folder of ['self', '42', '43/stat']) mkdirSync(join(root, folder), { recursive: true });
    const files = { stat: stat(42, 'zsh', 7), cmdline: '-zsh\0', comm: 'zsh\n', environ: 'A=1\0B=x=y\0' };
    for (const [name, content] of Object.entries(files)) writeFileSync(join(root, '42', name), content);
    const table = linuxProcesses(root);
    assert.deepEqual([pidsOf(await table.ancestry(42)), await table.get(7)], [[42], undefined]);
    assert.deepEqual([await table.variable(42, 'B'), await table.cwd(42)], ['x=y', undefined]);
    assert.deepEqual(
      [(await table.named(/^zsh$/)).length, await table.children(42)],
      [process.getuid ? 1 : 0, []],
    );
    await assert.rejects(table.get(43));
    await assert.rejects(linuxProcesses(join(root, 'none')).get(42));
  });
});

describe('the native process table of macOS', () => {
  const fixture = (name) => readFileSync(join(__dirname, '../fixtures/macos', name));
  const pids = [1, 500, 600, 700, 710, 720];
  const all = fixture('kinfo_proc.bin');
  const recordOf = (pid) =>
    all.subarray((pids.indexOf(pid) * all.length) / pids.length).subarray(0, all.length / pids.length);
  /** As sysctl_procargsx in xnu's kern_sysctl.c returns them. */
  const procargs = (argv, environment = [], count = argv.length) =>
    Buffer.concat([
      Buffer.from(Int32Array.of(count).buffer),
      Buffer.from(`/bin/program\0\0\0\0${[...argv, ...environment].join('\0')}\0\0`),
    ]);
  const args = {
    600: procargs(['-zsh']),
    700: procargs(
      ['/Users/a b/.local/share/claude/versions/2.1.358', 'fix the app-server crash'],
      ['TMUX=/tmp/a b,1,0'],
    ),
  };
  const kernel = {
    sysctl([, kind, which, id]) {
      if (kind === 49) return args[which];
      if (which === 5) return all;
      return pids.includes(id) ? recordOf(id) : Buffer.alloc(0);
    },
    pidInfo: (pid, _flavor, size) =>
      pid === 700 && size === fixture('proc_vnodepathinfo.bin').length
        ? fixture('proc_vnodepathinfo.bin')
        : undefined,
    deviceName: (device) => (device === ((16 << 24) | 3) ? 'ttys003' : assert.fail()),
  };
  const table = macProcesses(kernel);

  it('reads every field, with exact arguments', async () => {
    const info = await table.get(700);
    assert.deepEqual(info, {
      pid: 700,
      parent: 600,
      start: '1790000200',
      name: '2.1.358',
      argv: ['/Users/a b/.local/share/claude/versions/2.1.358', 'fix the app-server crash'],
      group: 700,
      foreground: 700,
      forked: false,
      tty: '/dev/ttys003',
    });
    assert.equal(recognise(info.argv).id, 'claude');
    assert.deepEqual(
      [await table.cwd(700), await table.variable(700, 'TMUX')],
      ['/Users/a b/代码', '/tmp/a b,1,0'],
    );
    assert.equal((await foregroundOf(table, 600)).process.pid, 700);
  });

  it("walks up through another user's process, whose arguments and folder are withheld", async () => {
    assert.deepEqual(
      (await table.ancestry(700)).map(({ name, tty }) => `${name} ${tty}`),
      ['2.1.358 /dev/ttys003', '-zsh /dev/ttys003', 'login /dev/ttys003', 'launchd undefined'],
    );
    assert.deepEqual(
      [await table.cwd(500), await table.variable(500, 'HOME'), pidsOf(await table.children(500))],
      [undefined, undefined, [600]],
    );
  });

  it('calls a terminal busy when the first program of a pipeline has ended, and neither when it has no tty', async () => {
    const withoutLeader = { get: async (pid) => (pid === 700 ? undefined : table.get(pid)) };
    assert.deepEqual(await foregroundOf(withoutLeader, 600), { program: 'a command' });
    assert.deepEqual([await foregroundOf(table, 1), await foregroundOf(table, 9)], [{}, {}]);
  });

  it('tells a subshell, and takes a zombie for gone', async () => {
    assert.deepEqual(
      [(await table.get(710)).forked, await table.get(720), await table.get(9)],
      [true, undefined, undefined],
    );
    assert.deepEqual(pidsOf(await table.named(/^(zsh|git)$/)), [600, 710]);
  });

  it('takes a failed call, or a struct of another size, for no answer', async () => {
    for (const bytes of [undefined, all.subarray(0, 100)])
      await assert.rejects(macProcesses({ ...kernel, sysctl: () => bytes }).get(700), /did not list/);
  });

  it('splits any arguments from the environment', () => {
    const word = awkwardText(['\n'], { minLength: 1 });
    fc.assert(
      fc.property(word, fc.array(awkwardText()), word, fc.array(word), (first, middle, last, environment) => {
        const argv = [first, ...middle, last];
        assert.deepEqual(parseArguments(procargs(argv, environment)), { argv, environment });
      }),
    );
  });

  it('reads a process that has overwritten its arguments with a title', () => {
    const bytes = procargs(['claude', ...Array(20).fill('')], ['A=1'], 3);
    assert.deepEqual(parseArguments(bytes), { argv: ['claude'], environment: ['A=1'] });
  });
});

describe('the native process table of Windows', () => {
  /** Each row is a pid, its parent and its command line. They were started in this order. */
  const tableOf = (rows, consoleOf = assert.fail) => {
    const all = rows.map(([pid, parent, commandLine], at) => {
      const image = `C:\\bin\\${commandLine.split(' ')[0]}`;
      return {
        pid,
        parent,
        commandLine,
        image,
        name: commandLine.split(' ')[0],
        created: 134_000_000_000_000_007n + BigInt(at * 100),
      };
    });
    const win32 = {
      describe: (pid) => all.find((one) => one.pid === pid),
      list: () => all,
      cwd: (pid) => (pid === 10 ? 'C:\\' : 'C:\\A B\\'),
      environment: () => 'Path=C:\\bin\0A=1\0\0STALE=1\0',
    };
    return windowsProcesses(win32, consoleOf);
  };
  const pwsh = [10, 4, 'pwsh.exe -noexit -command "try { . \\"c:\\shellIntegration.ps1\\" } catch {}"'];

  it('gives the start time that PowerShell gives, a folder and a variable in any case', async () => {
    const table = tableOf([pwsh]);
    assert.equal((await table.get(10)).start, '134000000000000000');
    assert.deepEqual([await table.cwd(10), await table.cwd(11)], ['C:\\', 'C:\\A B']);
    assert.deepEqual(
      [await table.variable(10, 'PATH'), await table.variable(10, 'STALE')],
      ['C:\\bin', undefined],
    );
    assert.deepEqual(pidsOf(await table.named(/^pwsh/)), [10]);
  });

  it('takes no younger process for a parent', async () => {
    const table = tableOf([[20, 10, 'node.exe'], pwsh]);
    assert.deepEqual([pidsOf(await table.ancestry(20)), await table.children(10)], [[20], []]);
  });

  for (const [what, rows, expected] of [
    ['alone', [pwsh], { shell: 'powershell' }],
    [
      'with its console host',
      [
        [10, 4, 'cmd.exe /k setup.bat'],
        [11, 10, 'conhost.exe 0x4'],
      ],
      { shell: 'cmd' },
    ],
    [
      "behind Git Bash's starter",
      [
        [10, 4, 'bash.exe --login -i'],
        [11, 10, 'bash.exe --login -i'],
      ],
      { shell: 'bash' },
    ],
    ['with a program', [pwsh, [11, 10, 'ping.exe -t localhost']], { program: 'ping.exe localhost' }],
    ['with a script', [pwsh, [11, 10, 'cmd.exe /c build.cmd']], { program: 'cmd.exe /c build.cmd' }],
    [
      'with an agent from npm',
      [pwsh, [11, 10, 'cmd.exe /c codex.cmd'], [12, 11, 'node.exe codex.js'], [13, 12, 'codex.exe']],
      { program: 'node.exe codex.js' },
    ],
  ]) {
    it(`tells what a shell ${what} runs`, async () => {
      const { shell, program } = await foregroundOf(tableOf(rows), 10);
      assert.deepEqual({ shell, program }, { shell: undefined, program: undefined, ...expected });
    });
  }

  it('calls Git Bash busy while a program that it has orphaned runs in its console, and in no other', async () => {
    const rows = [
      [4, 0, 'Code.exe'],
      [10, 4, 'bash.exe'],
      [20, 4, 'bash.exe'],
      [13, 12, 'vim.exe notes'],
    ];
    const table = tableOf(rows, async () => [13, 10]);
    assert.equal((await foregroundOf(table, 10)).program, 'vim.exe notes');
    assert.equal((await foregroundOf(table, 20)).shell, 'bash');
  });

  it('finds the terminal of a script that Git Bash has orphaned, by its console, and asks once', async () => {
    const rows = [
      [4, 0, 'Code.exe'],
      [10, 4, 'bash.exe'],
      [11, 10, 'bash.exe'],
      [13, 12, 'sh.exe gemini'],
      [14, 13, 'node.exe'],
    ];
    let asked = 0;
    const table = tableOf(rows, async () =>
      asked++ === 0 ? Promise.reject(new Error('no helper')) : [14, 13, 11, 10],
    );
    assert.deepEqual(pidsOf(await table.ancestry(14)), [14, 13]);
    for (const pid of [14, 13]) assert.deepEqual(pidsOf(await table.ancestry(pid)).slice(-3), [13, 10, 4]);
    assert.equal(asked, 2);
  });
});
