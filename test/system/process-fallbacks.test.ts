import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as turn } from 'node:timers/promises';
import { recognise } from '../../src/agents/recognise';
import { agentIn } from '../../src/agents/processes';
import { lineageOf } from '../../src/bridge/lineage';
import { Home } from '../../src/install/home';
import { cmdLauncher } from '../../src/install/launcher-script';
import { notifierFor } from '../../src/system/desktop';
import { windowsProgram } from '../../src/system/platform';
import { foregroundOf } from '../../src/system/processes/foreground';
import { parsePs, psProcesses } from '../../src/system/processes/macos-ps';
import { parseCim, powerShellProcesses } from '../../src/system/processes/windows-powershell';

/** The rows of a recording, as the named groups of `pattern`. Whatever is not read this way is made up. */
const recorded = (name, pattern = /^(?<pid>\d+) (?<args>.*)/) =>
  readFileSync(join(__dirname, '../fixtures/recorded', name), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => pattern.exec(line).groups);

describe('the process table of macOS, through ps', () => {
  /** A row in the column widths of Apple's ps. */
  const row = ({
    pid = 9,
    parent = 1,
    foreground = pid,
    flags = '4006',
    state = 'S',
    tty = 'ttys003',
    started = 'Mon Dec  7 09:00:01 2026',
    args,
  }) =>
    [
      ...[pid, parent, pid].map((id) => String(id).padStart(5)),
      String(foreground).padStart(4),
      flags.padStart(8),
      state.padEnd(4),
      tty.padEnd(8),
      started.padEnd(28),
      `${args}\n`,
    ].join(' ');
  const tableOf = (rows) =>
    psProcesses(async (_program, args) =>
      rows
        .filter(({ pid = 9 }) => !args.includes('-p') || args.at(-1).split(',').includes(String(pid)))
        .map(row)
        .join(''),
    );
  const everyday = recorded(
    'macos-ps-ef.txt',
    /^ *\d+ +(?<pid>\d+) +(?<parent>\d+) +\d+ +\S+ (?<tty>\S+) +\S+ (?<args>.*)/,
  );

  it('walks up a recorded terminal', async () => {
    const table = tableOf(everyday);
    assert.deepEqual(
      (await table.ancestry(69300)).map(({ name, tty }) => `${name} ${tty}`),
      ['ps /dev/ttys000', '-bash /dev/ttys000', 'login /dev/ttys000'],
    );
    assert.equal((await foregroundOf(table, 609)).shell, 'bash');
    assert.equal((await table.get(1)).tty, undefined);
    assert.equal((await table.named(/^launchd$/))[0].pid, 1);
  });

  it("reads a recorded start time, and stops at Codex's daemon", async () => {
    const table = tableOf(
      recorded(
        'macos-ps-lstart.txt',
        /^(?<pid>\d+) (?<parent>\d+) +\d+ (?<started>.{24}) +\S+ .{16} (?<args>.*)/,
      ),
    );
    assert.equal((await table.get(14158)).start, String(Date.UTC(2026, 8, 20, 22, 36, 56) / 1000));
    assert.equal(recognise((await table.get(14158)).argv).id, 'codex');
    assert.equal((await lineageOf(14158, table)).daemonOf.id, 'codex');
  });

  for (const [pid, path] of [
    [56, /^\/Library\/Application Support\/.*\/pbmacd$/],
    [37211, /^\/Users\/.*\/Sublime Text 3\/.*\/jsonserver.py$/],
    [23999, /^\/System\/.*\/AirPort Base Station Agent.app\//],
    [83337, /^\/Applications\/Visual Studio Code.app\/.*\/jsonServerMain$/],
    [76752, /^\/Applications\/Visual Studio Code - Insiders.app\/.*\/code-tunnel-insiders$/],
  ]) {
    it(`keeps the spaces in the recorded path of process ${pid}`, async () => {
      const { argv } = await tableOf([...everyday, ...recorded('macos-code-status.txt')]).get(pid);
      assert.ok(
        argv.some((arg) => path.test(arg)),
        argv.join('\n'),
      );
    });
  }

  const scripts =
    '/Applications/Visual Studio Code.app/Contents/Resources/app/out/vs/workbench/contrib/terminal/common/scripts';
  for (const [args, shell] of [
    ['/bin/zsh -il', 'zsh'],
    [`/bin/bash --init-file ${scripts}/shellIntegration-bash.sh`, 'bash'],
    [`/opt/homebrew/bin/fish -l --init-command source "${scripts}/shellIntegration.fish"`, 'fish'],
    [`/usr/local/bin/pwsh -noexit -command . "${scripts}/shellIntegration.ps1"`, 'powershell'],
    ['/bin/bash scripts/build.sh', undefined],
    ['/usr/bin/vim completions/zsh', undefined],
  ]) {
    it(`takes ${args.slice(0, 40)} for ${shell ? 'a prompt' : 'a program'}`, async () => {
      assert.equal((await foregroundOf(tableOf([{ args }]), 9)).shell, shell);
    });
  }

  for (const [args, agent] of [
    ['node /Users/a b/bin/gemini --resume', 'gemini'],
    ['/Users/a/Library/Application Support/fnm/bin/node /opt/homebrew/bin/gemini', 'gemini'],
    ['/Users/a/.local/bin/claude src/main.ts', 'claude'],
    ['node /opt/claude-code/cli.js Explain src/main.ts', 'claude'],
    ['/usr/bin/less notes/claude', undefined],
  ]) {
    it(`finds ${agent ?? 'no agent'} in ${args}`, () => {
      assert.equal(recognise(parsePs(row({ args }))[0].argv)?.id, agent);
    });
  }

  it('tells a subshell by its flags, and leaves out a zombie', () => {
    const rows = [{ flags: '80004004' }, { flags: '6' }, { flags: '2006', state: 'Z+' }];
    assert.deepEqual(
      parsePs(rows.map((one) => row({ ...one, args: '-zsh' })).join('')).map(({ forked }) => forked),
      [false, true],
    );
  });

  for (const [name, folder] of [
    [recorded('macos-lsof-name.txt', /(?<name>.*)/)[0].name, '/Users/me/代码'],
    ['/Users/a b', '/Users/a b'],
    ['/tmp/a\\\\x41', '/tmp/a\\x41'],
  ]) {
    it(`reads the folder ${folder} from lsof`, async () => {
      assert.equal(await psProcesses(async () => `p9\nfcwd\nn${name}\n`).cwd(9), folder);
    });
  }

  it('reads a variable with a space in it', async () => {
    const table = psProcesses(async () => 'zsh TMUX=/tmp/a b,1,0 HOME=/h\n');
    assert.equal(await table.variable(9, 'TMUX'), '/tmp/a b,1,0');
  });
});

describe('the process table of Windows, through PowerShell', () => {
  const output = (...rows) =>
    rows
      .map((row) => `${JSON.stringify({ pid: 8, parent: 4, name: 'a.exe', start: '1', ...row })}\r\n`)
      .join('');
  const argvOf = (line) => parseCim(output({ line }))[0].argv;

  it('splits recorded command lines', () => {
    const [shell, editor, claude, ssh] = recorded('windows-code-status.txt').map(({ args }) => argvOf(args));
    assert.equal(shell.length, 4);
    assert.match(shell[3], /^try \{ \. "c:\\Users\\Some User\\.*\.ps1" \} catch \{\}$/);
    assert.match(editor[0], /^C:\\.*\\Microsoft VS Code\\Code.exe$/);
    assert.equal(recognise(claude).id, 'claude');
    assert.deepEqual(ssh.slice(1), ['-T', '-D', '58192', '192.168.1.24', 'sh']);
  });

  for (const [line, argv] of [
    ['codex "what is \\"the app-server for\\""', ['codex', 'what is "the app-server for"']],
    ['codex -C "C:\\A B\\\\" \\\\host\\share', ['codex', '-C', 'C:\\A B\\', '\\\\host\\share']],
    ['codex "not closed', ['codex', 'not closed']],
    [null, ['a.exe']],
  ]) {
    it(`splits ${line}`, () => assert.deepEqual(argvOf(line), argv));
  }

  it('reads past a byte order mark and a broken row', () => {
    assert.equal(parseCim(`\ufeff${output({})}{"pid":\r\n${output({ start: null })}`).length, 2);
  });

  it('stops at a parent whose pid has been reused', async () => {
    const line = '"C:\\Program Files\\nodejs\\node.exe" "C:\\A B\\codex.js"';
    const table = powerShellProcesses(async () =>
      output(
        { pid: 30, parent: 20, name: 'node.exe', line, start: '134000000000000002' },
        { pid: 20, parent: 10, name: 'pwsh.exe', start: '134000000000000000' },
        { pid: 10, parent: 4, name: 'younger.exe', start: '134000000000000001' },
      ),
    );
    const chain = await table.ancestry(30);
    assert.deepEqual(
      chain.map(({ pid }) => pid),
      [30, 20],
    );
    assert.equal(agentIn(chain, false).kind, 'codex');
    assert.deepEqual([(await table.children(20)).length, await table.children(10)], [1, []]);
    assert.deepEqual([await table.cwd(30), await table.variable(30, 'TMUX')], [undefined, undefined]);
    assert.deepEqual([await table.get(99), (await table.named(/pwsh/)).length], [undefined, 1]);
  });

  it('shares a run of PowerShell, but none that began before the question', async () => {
    const runs = [];
    const table = powerShellProcesses(() => new Promise((resolve) => runs.push(resolve)));
    const early = [table.get(8), table.get(8)];
    await turn();
    const late = [table.get(8), table.get(8)];
    runs[0](output({ name: 'gone.exe' }));
    await turn();
    runs[1](output({ name: 'new.exe' }));
    const names = (await Promise.all([...early, ...late])).map(({ name }) => name);
    assert.deepEqual([names, runs.length], [['gone.exe', 'gone.exe', 'new.exe', 'new.exe'], 2]);
  });

  it('takes an empty list for no answer', async () => {
    await assert.rejects(powerShellProcesses(async () => '').get(8), /no processes/);
  });

  it('asks again after PowerShell could not be started', async () => {
    let runs = 0;
    const table = powerShellProcesses(async () => (runs++ ? output({}) : Promise.reject(new Error('EPERM'))));
    await assert.rejects(table.get(8));
    assert.equal((await table.get(8)).pid, 8);
  });
});

describe('programs on Windows', () => {
  it('are never looked for in the working directory', async () => {
    assert.equal(windowsProgram('cmd', { SystemRoot: 'D:\\Win' }), 'D:\\Win\\System32\\cmd.exe');
    const programs = [
      new Home('C:\\Users\\A B', 'win32').launcher.command,
      notifierFor('win32', '', '').command,
    ];
    await powerShellProcesses(async (program) => {
      programs.push(program);
      return '{"pid":4,"parent":0,"name":"System"}';
    }).get(8);
    assert.equal(programs.length, 3);
    for (const program of programs) assert.match(program, /^[a-z]:\\.*\\System32\\/i);
    assert.match(
      cmdLauncher({ cli: 'C:\\t.js', runtimes: [] }, 'C:\\Users\\A'),
      /\(node\.exe\).*%%~\$PATH:N/,
    );
  });
});
