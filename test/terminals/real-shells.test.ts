import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { ensureFromConda } from '../../scripts/programs';
import { systemClock as clock } from '../../src/base/clock';
import { isRunning } from '../../src/system/processes/running';
import { systemProcesses } from '../../src/system/processes/system';
import { waitOn } from '../../src/terminals/recording/waiting';
import { InputWatch } from '../../src/terminals/running/input-watch';
import { launch } from '../../src/terminals/running/launches';
import { ptyTerminals } from '../support/pty-terminals';
import { afterTest, cleansUp, waitFor } from '../support/scratch';
import { anyText, checkCommands, checkRandomCommands, commandsFor, shells } from '../support/shells';

describe('commands and launches in real shells, with no editor', () => {
  cleansUp();
  let editor;
  const owner = { id: 'a', label: 'Agent' };
  const signal = new AbortController().signal;
  const run = async (command, { ms = 30_000, by = owner, ...job } = {}) => {
    const result = await editor.runs.run(by, { command, ...job }, { ms, signal });
    return { ...result, code: result.exit_code };
  };
  const tracked = (id) => waitFor('the terminal', () => editor.terminals.get(id));
  const wait = async (id, wanted = {}) => {
    const parts = { ...editor, tracked: await tracked(id), clock, agent: () => undefined };
    await editor.runs.restored(parts.tracked);
    const input = new InputWatch(parts.tracked, editor.terminals);
    return waitOn({ ...parts, input }, wanted, { ms: 30_000, signal });
  };
  const open = async () => {
    const terminal = editor.host.create();
    return waitFor('the terminal', () => editor.terminals.of(terminal));
  };
  const start = async (words, honoursAliases = false) => {
    const order = { work: { words, honoursAliases }, display: { preview: words[0] }, signal };
    const launched = await launch(
      await editor.opener.inNewTerminal({}, order, () => 0),
      'x',
      editor.recorder,
    );
    await waitFor('its end', () => launched.exit);
    await launched.letGo();
    launched.tracked.terminal.dispose();
    return launched;
  };
  const gate = (name = 'gate') => {
    const path = join(editor.server.folder, name);
    return { line: `sh -c 'until [ -e ${path} ]; do sleep .05; done'`, open: () => writeFileSync(path, '') };
  };
  const leavesNothing = () => waitFor('no files', () => readdirSync(editor.runsFolder).length === 0);
  const checkRandomPrompts = async (rounds) => {
    const file = join(editor.server.folder, 'prompts');
    const prompts = fc.sample(anyText, rounds);
    await start(['sh', '-c', 'printf "%s\\0" "$@" > "$0"', file, ...prompts]);
    assert.deepEqual(readFileSync(file, 'utf8').split('\0').slice(0, -1), prompts);
  };

  for (const [name, shell] of Object.entries(shells)) {
    it(`gives what was printed in ${name}, carries exports, and holds a cd in a named terminal`, async () => {
      editor = ptyTerminals(shell);
      await checkCommands(run, commandsFor(shell));
      await checkRandomCommands(run, shell, 25);
      const named = await open();
      await run(`${shell.exports('CARRIED', 'yes')}; cd /usr`, { tracked: named });
      const look = `${shell.prints('CARRIED')}; sh -c pwd`;
      const outputs = [{}, { tracked: named }, { tracked: named, by: { id: 'b', label: 'Other' } }];
      for (const [at, job] of outputs.entries()) outputs[at] = (await run(look, job)).output;
      const { folder } = editor.server;
      assert.deepEqual(outputs, [`[yes]\n${folder}`, '[yes]\n/usr', `[]\n${folder}`]);
      await checkCommands(
        (command) => run(command, { cwd: '/no/such' }),
        [['echo ran', (code) => code > 0, /no.such/]],
      );
      await leavesNothing();
    });

    it(`stops a command at Ctrl-C in ${name}, and goes on in that terminal`, async () => {
      editor = ptyTerminals(shell);
      // PowerShell itself may see its child end before it sees the Ctrl-C, and go on to the next statement.
      const rest = name === 'PowerShell' ? '' : '; echo after';
      const { terminal } = await run(`sh -c 'echo up; exec sleep 60'${rest}`, { ms: 0 });
      await wait(terminal, { text: 'up' });
      const shown = (await tracked(terminal)).terminal;
      shown.sendText('\x03');
      const stopped = await wait(terminal);
      assert.deepEqual(
        [stopped.running, [130, null].includes(stopped.exit_code), /after/.test(stopped.output)],
        [false, true, false],
        `${JSON.stringify(stopped)} with this on the screen:\n${shown.screen()}`,
      );
      const next = await run('echo next');
      assert.deepEqual([next.output, next.terminal], ['next', terminal]);
    });

    if (name === 'PowerShell')
      it('ends a command in PowerShell and puts all back, when Ctrl-C comes just after its end', async () => {
        // As direnv's does, this hook runs at each change of location. It is slow on the way back.
        const hook = '{ if ($env:SLOW -and $PWD.Path -ne "/") { Set-Content slowed ""; Start-Sleep 60 } }';
        editor = ptyTerminals(shell, `$ExecutionContext.InvokeCommand.LocationChangedAction = ${hook}`);
        const { terminal } = await run("Set-Location /; $env:SLOW = 1; 'up'", { ms: 0 });
        await waitFor('the hook', () => existsSync(join(editor.server.folder, 'slowed')));
        const shown = (await tracked(terminal)).terminal;
        shown.sendText('\x03');
        const { running, exit_code, output } = await wait(terminal);
        assert.deepEqual([running, exit_code, output.split('\n')[0]], [false, 0, 'up']);
        shown.sendText('"slow=[$env:SLOW] pager=[$env:GIT_PAGER]"\r');
        await waitFor('the environment as it was', () => shown.screen().includes('slow=[] pager=[]'));
      });

    it(`launches a program in ${name} with its arguments whole, by an alias only for the user`, async () => {
      editor = ptyTerminals(shell);
      await checkRandomPrompts(50);
      assert.deepEqual((await start(['wave', 'you'], true)).exit, { code: 0, message: 'wave you' });
      assert.match((await start(['wave', 'you'])).exit.message, /not (found|recognized)|Unknown command/);
      assert.deepEqual((await start(['sh', '-c', 'echo no key >&2; exit 7'])).exit, {
        code: 7,
        message: 'no key',
      });
      await leavesNothing();
    });

    it(`starts a program in ${name} that is let go of at once, as the user's own launch is`, async () => {
      editor = ptyTerminals(shell);
      const order = { work: { words: ['touch', 'started'] }, display: { preview: 'touch' }, signal };
      const started = await editor.opener.inNewTerminal({}, order, () => 0);
      await (await launch(started, 'x', editor.recorder)).letGo();
      await waitFor('the program', () => existsSync(join(editor.server.folder, 'started')));
    });

    it(`ends a command and a launched program in ${name} when the editor hangs up their shell`, async () => {
      editor = ptyTerminals(shell);
      const file = join(editor.server.folder, 'pids');
      const words = ['sh', '-c', `echo $$ >> ${file}; exec sleep 100`];
      const order = { work: { words }, display: { preview: 'sleep' }, signal };
      const started = await editor.opener.inNewTerminal({}, order, () => 0);
      await (await launch(started, 'x', editor.recorder)).letGo();
      await run(`sh -c '${words[2]}'`, { ms: 0 });
      const pids = await waitFor('both', () => /^(\d+)\n(\d+)\n/.exec(readFileSync(file, 'utf8')));
      await waitFor(
        'the program',
        async () => (await editor.activity.programIn(started.tracked)) === 'sleep 100',
      );
      for (const { pid } of editor.terminals.list()) process.kill(pid, 'SIGHUP');
      await waitFor('their end', () => pids.slice(1).every((pid) => !isRunning(Number(pid))), 10_000);
    });

    it(`runs a command in ${name} after one has broken PATH`, async () => {
      editor = ptyTerminals(shell);
      await run(shell.exports('PATH', '/no/such'));
      await checkCommands(run, [[`/bin/sh -c 'echo $PATH; exit 4'`, 4, '/no/such']]);
    });

    it(`answers no question of a start-up file in ${name}, and asks only once`, async () => {
      editor = ptyTerminals(shell, shell.question);
      const first = await run('echo one');
      assert.deepEqual([first.output, first.code], ['one', 0]);
      assert.match(first.note, /no start-up file.*gave no prompt/);
      assert.equal((await run('echo two')).terminal, first.terminal);
      assert.equal((await start(['echo', 'three'])).exit.message, 'three');
      assert.equal(await editor.activity.busyWith(await tracked(first.terminal)), undefined);
      assert.equal(editor.state.made, 3);
      assert.ok(!existsSync(join(editor.server.folder, 'answered')) || name === 'PowerShell');
    });
  }

  for (const name of ['bash', 'fish 4', 'PowerShell']) {
    it(`pipes the output in ${name} where the editor passes none on, and says so`, async () => {
      editor = ptyTerminals(shells[name]);
      editor.state.streams = false;
      const { output, code, note } = await run(`sh -c 'echo out; echo err >&2; exit 4'`);
      assert.deepEqual([output.split('\n').sort(), code], [['err', 'out'], 4]);
      assert.match(note, /no tty/);
    });
  }

  for (const [name, startUp] of [
    ['zsh', "bindkey -s '^e' 'vim\\n'"],
    ['PowerShell', 'Set-PSReadLineOption -EditMode Windows'],
    ['bash', 'set -o vi'],
  ]) {
    it(`types at the prompt of ${name} after ${startUp}`, async () => {
      editor = ptyTerminals(shells[name], `${shells[name].defines}\n${startUp}`);
      await checkCommands(run, Array(2).fill(['greet', 0, 'hello']));
    });
  }

  it('enters its line in PowerShell although the prompt runs a slow program, and gives the command no key', async () => {
    editor = ptyTerminals(shells.PowerShell, 'function prompt { Write-Host hook; sh -c "sleep 0.9"; "> " }');
    const { probe } = editor.terminals;
    // As on macOS, nothing tells when the prompt is ready.
    await run('true');
    Object.assign(editor.terminals, { probe: { ...probe, hasReader: () => undefined } });
    await checkCommands(run, Array(3).fill(['[Console]::KeyAvailable', 0, 'False']));
  });

  it("has the output passed on where the shell's own integration has stopped reporting", async () => {
    editor = ptyTerminals(shells.bash);
    const named = await open();
    await run('true', { tracked: named });
    named.terminal.shellIntegration = { cwd: '/' };
    const { output, note } = await run('echo fine', { tracked: named });
    assert.deepEqual([output, note], ['fine', undefined]);
  });

  it('goes on without the start-up file of a shell that does not run the line', async () => {
    editor = ptyTerminals(shells.bash, `bind '"\\r": kill-whole-line'`);
    assert.match((await run('true')).note, /did not run the line/);
  });

  it('runs with the profile in a PowerShell whose prompt the system cannot detect, as on macOS', async () => {
    editor = ptyTerminals(shells.PowerShell);
    editor.terminals.probe = { ...editor.terminals.probe, threadNames: async () => undefined };
    const { output, note } = await run('greet');
    assert.deepEqual([output, note], ['hello', undefined]);
    assert.equal(editor.state.made, 2);
  });

  it('goes on in a new terminal when one of its own takes no keys any more', async () => {
    editor = ptyTerminals(shells.bash);
    const first = await run('true');
    editor.state.all[0].sendText = () => undefined;
    const second = await run('echo fine');
    const third = await run('true');
    assert.deepEqual(
      [second.output, second.terminal === first.terminal, third.terminal],
      ['fine', false, second.terminal],
    );
  });

  it("ends a user's command whose end is never reported, once its shell is back at the prompt", async () => {
    editor = ptyTerminals(shells.bash);
    const named = await open();
    named.terminal.sendText(`printf '\\e]633;C\\a'\r`);
    await waitFor('its start', () => editor.recorder.of(named).current?.running);
    await waitFor('its end', async () => !(await editor.activity.busyWith(named)));
    assert.equal((await run('echo free', { tracked: named })).output, 'free');
  });

  it('keeps the terminal of a fish whose command is exec', async () => {
    editor = ptyTerminals(shells['fish 4']);
    await checkCommands(run, [
      ['exec sh -c "exit 5"', 5, ''],
      ['greet', 0, 'hello'],
    ]);
    assert.equal(editor.state.made, 1);
  });

  for (const name of ['bash', 'zsh', 'sh']) {
    it(`leaves a virtual environment by deactivate in ${name}, and names a job that is left`, async () => {
      editor = ptyTerminals(shells[name]);
      const { output: path } = await run('echo $PATH');
      await run('export VIRTUAL_ENV=/my/env PATH=/my/env/bin:$PATH');
      await run('deactivate');
      assert.equal((await run('echo $PATH$VIRTUAL_ENV')).output, path);
      const { output: job, note } = await run('sleep 20 & echo $!');
      assert.match(note, new RegExp(`process id ${job}\\.`));
    });
  }

  describe("the user's own launch, behind a question of their start-up file", () => {
    const begin = (isChosen) => {
      editor = ptyTerminals(shells.bash, shells.bash.question);
      const told = [];
      const attendant = {
        offerFallback: async (why) => {
          told.push(why);
          return isChosen;
        },
        tell: (note) => told.push(note),
      };
      const order = { work: { words: ['true'] }, display: { preview: 'true' }, signal, attendant };
      return { told, starting: editor.opener.inNewTerminal({}, order, () => 0) };
    };

    it('waits for their answer', async () => {
      const { told, starting } = begin(false);
      await waitFor('the offer', () => told.length);
      editor.state.all[0].sendText('n');
      assert.deepEqual([(await starting).direct, editor.state.made], [undefined, 1]);
    });

    it('skips the file if they choose so, and says that it did', async () => {
      const { told, starting } = begin(true);
      await starting;
      assert.match(told[1], /no start-up file/);
    });
  });

  it('runs a command and a launch for Nushell with nothing typed into it', async () => {
    editor = ptyTerminals({ path: () => ensureFromConda('nu'), startUp: 'unused' });
    await checkCommands(run, [
      ['[1 2 3] | math sum', 0, '6'],
      ['exit 3', 3, ''],
    ]);
    await checkRandomPrompts(50);
  });

  it('tells a question and a password from a slow command, and tells the user once', async () => {
    editor = ptyTerminals(shells.bash);
    const calls = [];
    editor.commands.onDidAskPassword(({ command }) => calls.push(command));
    assert.equal((await run('printf "Continue? "; sleep 2.5')).code, 0);
    for (const [command, answer] of [
      [shells.bash.asks, 'Kim\r'],
      ['cat', '\x04'],
      ['seq 500 | less', 'q'],
      ['read -s -p "Password: "', 'x\r'],
    ]) {
      const { terminal, waiting_for_input, cursor } = await run(command);
      assert.deepEqual(
        [command, waiting_for_input, (await wait(terminal)).waiting_for_input],
        [command, true, true],
      );
      const ending = wait(terminal, { since: cursor });
      (await tracked(terminal)).terminal.sendText(answer);
      assert.equal((await ending).exit_code, 0);
    }
    assert.deepEqual(calls, ['read -s -p "Password: "']);
  });

  for (const [name, target] of [
    ['SIGHUP', '$$'],
    ['SIGKILL', '$$'],
    ['SIGTSTP', '0'],
  ]) {
    it(`invents no exit code after ${name}`, async () => {
      editor = ptyTerminals(shells.bash);
      const { running, code } = await run(`kill -${name} ${target}; sleep 5`);
      assert.deepEqual([running, code], [false, null]);
    });
  }

  for (const [what, handsOver, streams, expected] of [
    ['a reload', true, true, 'before\nafter'],
    ['a crash', false, true, 'after'],
    ['a crash, through a pipe', false, false, 'before\nafter'],
  ]) {
    it(`has the exit code and the output of a command after ${what}`, async () => {
      editor = ptyTerminals(shells.bash);
      editor.state.streams = streams;
      const { line, open: goOn } = gate();
      if (handsOver) await run('export KEPT=yes');
      const { terminal } = await run(`echo before; ${line}; echo after; exit 6`, { ms: 0 });
      await wait(terminal, { text: 'before' });
      await editor.reload({ handsOver });
      if (streams) await waitFor('the stream', () => editor.state.all[0].execution);
      goOn();
      const { exit_code, output, note } = await wait(terminal);
      assert.deepEqual([exit_code, output, /is missing/.test(note)], [6, expected, streams]);
      if (handsOver) {
        await editor.reload();
        assert.equal((await wait(terminal)).exit_code, 6);
        const next = await run('echo $KEPT');
        assert.deepEqual([next.output, next.terminal], ['yes', terminal]);
      }
      await leavesNothing();
    });
  }

  it('closes the idle terminals of an agent that has gone, but none that is used or has a job', async () => {
    editor = ptyTerminals(shells.bash);
    const agent = spawn('cat');
    afterTest(() => agent.kill());
    const process = await systemProcesses().get(agent.pid);
    const runBy = (id, command, ms) => run(command, { ms, by: { id, label: id, process } });
    const { line, open: goOn } = gate();
    const used = await runBy('used', 'true');
    (await tracked(used.terminal)).terminal.show();
    (await open()).terminal.show();
    const kept = [await runBy('busy', line, 0), await runBy('job', `${line} &`)];
    const idle = await runBy('idle', 'true');
    agent.kill();
    await waitFor('the idle one to close', () => !editor.terminals.get(idle.terminal));
    assert.ok([used, ...kept].every(({ terminal }) => editor.terminals.get(terminal)));
    goOn();
    await waitFor('the others to close', () => kept.every(({ terminal }) => !editor.terminals.get(terminal)));
    assert.ok(editor.terminals.get(used.terminal));
  });

  it('spares a named terminal that is busy or may hold typing, and never closes it', async () => {
    editor = ptyTerminals(shells.bash);
    const busy = await open();
    const typed = await open();
    busy.terminal.sendText('sleep 60\r');
    await waitFor('sleep', () => editor.activity.programIn(busy));
    typed.terminal.state.isInteractedWith = true;
    typed.terminal.show();
    await assert.rejects(run('true', { tracked: busy }), /not free: it is running sleep/);
    await assert.rejects(run('true', { tracked: typed }), /user may be typing/);
    assert.equal(editor.state.all.length, 2);
  });

  it('gives one agent at most 16 terminals', async () => {
    editor = ptyTerminals(shells.sh);
    await Promise.all(Array.from({ length: 16 }, () => run('sleep 60', { ms: 0 })));
    await assert.rejects(run('true'), /16 terminals/);
  });

  it('types nothing into a tmux that a start-up file has started', async () => {
    editor = ptyTerminals(
      shells.bash,
      'TMUX= tmux -L inner -f /dev/null new "cat > ~/typed" \\; set destroy-unattached',
    );
    assert.match((await run('echo fine')).note, /it started tmux/);
    assert.equal(readFileSync(join(editor.server.folder, 'typed'), 'utf8'), '');
  });

  it('waits for what the Python extension types into a new terminal', async () => {
    editor = ptyTerminals(shells.bash);
    editor.state.python = true;
    editor.host.onDidOpen((terminal) => setTimeout(() => terminal.sendText('export VENV=on\r'), 1_000));
    assert.equal((await run('echo $VENV')).output, 'on');
  });

  it("keeps what the Python extension types from a command in Nushell's stead", async () => {
    editor = ptyTerminals({ path: () => ensureFromConda('nu'), startUp: 'unused' });
    editor.state.python = true;
    editor.host.onDidOpen((terminal) => setTimeout(() => terminal.sendText('export VENV=on\r'), 1_000));
    assert.equal((await run('$env.VENV')).output, 'on');
  });

  it('types nothing into a Nushell that a start-up file has started', async () => {
    editor = ptyTerminals(shells.bash, `exec ${ensureFromConda('nu')} --no-config-file`);
    assert.match((await run('true')).note, /it started nu/);
  });

  it('runs nothing, and leaves no terminal, when a call is cancelled as the terminal starts', async () => {
    editor = ptyTerminals(shells.bash, 'sleep 1');
    const call = editor.runs.run(owner, { command: 'touch ran' }, { ms: 0, signal: AbortSignal.timeout(30) });
    await assert.rejects(call, /abort/);
    assert.deepEqual([editor.state.all, existsSync(join(editor.server.folder, 'ran'))], [[], false]);
  });
});
