import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setImmediate as turn } from 'node:timers/promises';
import { systemClock } from '../../src/base/clock';
import { read } from '../../src/terminals/recording/reading';
import { Recorder } from '../../src/terminals/recording/recorder';
import { maxRecordedBytes } from '../../src/terminals/recording/recording';
import { waitOn } from '../../src/terminals/recording/waiting';
import { TerminalActivity } from '../../src/terminals/running/activity';
import { Runs } from '../../src/terminals/running/runs';
import { typeCommand } from '../../src/terminals/running/typing';
import { fakeTerminals } from '../support/fake-terminals';
import { cleansUp, itOnPosix, waitFor } from '../support/scratch';

describe('terminals, with no editor', () => {
  cleansUp();
  let editor, recorder, activity, runs;
  const begin = (options = {}) => {
    editor = fakeTerminals(options);
    recorder = new Recorder(editor.terminals, true);
    activity = new TerminalActivity(editor.terminals, recorder);
    runs = new Runs({ terminals: editor.terminals, recorder, activity });
  };
  beforeEach(() => begin());
  afterEach(() => [recorder, activity, editor.terminals].forEach((part) => part.dispose()));
  const owner = { id: 'a', label: 'Agent', cwd: '/project' };
  const deadline = (ms = 30_000) => ({ ms, signal: new AbortController().signal });
  const sent = (count = 1) =>
    waitFor('the command', () => editor.state.all.flatMap(({ commands }) => commands)[count - 1]);
  const finish = async (command, output, code) => (
    command.start(),
    await command.print(output),
    command.end(code)
  );
  const outputs = async ({ tracked }, ...args) =>
    (await read(tracked, recorder, ...args)).commands.map(({ command, output }) => [command, output]);

  it("run an agent's commands in one terminal of its own, each from the agent's folder", async () => {
    const first = runs.run(owner, { command: 'make' }, deadline());
    await finish(await sent(), 'built\r\n', 2);
    const { terminal, exit_code, output } = await first;
    assert.deepEqual([exit_code, output, editor.state.all[0].name], [2, 'built', 'Run: Agent']);
    const second = runs.run({ ...owner, cwd: '/other' }, { command: 'ls' }, deadline());
    assert.equal((await sent(2)).line, 'cd /other && ls');
    await finish(await sent(2), '', 0);
    assert.equal((await second).terminal, terminal);
  });

  it('take the next start for the command when the editor sends Ctrl-C first', async () => {
    begin({ clock: systemClock });
    const running = runs.run(owner, { command: 'make' }, deadline());
    await finish(await sent(), '^C', undefined);
    const again = editor.state.all[0].run('misread');
    await again.print('real');
    await again.end(0);
    assert.deepEqual([(await running).exit_code, (await running).output], [0, '^Creal']);
  });

  it('end a command with no code when the editor reports none, or when its terminal closes', async () => {
    const terminal = await editor.open({ pid: process.pid });
    Object.assign(terminal.tracked, { shell: 'bash' });
    Object.assign(editor.processes.all.get(process.pid), { name: 'bash', argv: ['bash'] });
    const first = runs.run(owner, { command: 'a', tracked: terminal.tracked }, deadline());
    await finish(await sent(), '', undefined);
    assert.match((await first).note, /did not report an exit code/);
    const second = runs.run(owner, { command: 'b', tracked: terminal.tracked }, deadline());
    (await sent(2)).start();
    terminal.dispose();
    assert.match((await second).note, /terminal has closed/);
  });

  for (const [why, prepare, options = {}] of [
    [/running sleep 9/, (terminal) => terminal.run('sleep 9')],
    [
      /running vim/,
      ({ pid }) => (editor.processes.add(9, 'vim'), (editor.processes.all.get(pid).foreground = 9)),
    ],
    [/user may be typing/, (terminal) => ((terminal.state.isInteractedWith = true), terminal.show())],
    [/runs WSL/, () => undefined, { shell: 'wsl.exe' }],
    [/no shell integration/, () => undefined, { shell: 'pwsh', integration: false }],
  ]) {
    it(`run nothing in a terminal where ${why.source}`, async () => {
      const terminal = await editor.open(options);
      prepare(terminal);
      await assert.rejects(runs.run(owner, { command: 'x', tracked: terminal.tracked }, deadline()), why);
      assert.deepEqual([terminal.commands, terminal.typed], [[], []]);
    });
  }

  for (const [shell, why] of [
    ['wsl.exe', /runs WSL/],
    ['nu', /A new terminal is not free/],
  ]) {
    it(`close a new terminal that starts ${shell}`, async () => {
      editor.state.onCreate = { shell };
      await assert.rejects(runs.run(owner, { command: 'x' }, deadline()), why);
      assert.deepEqual(editor.state.all, []);
    });
  }

  it('give one agent at most 16 terminals', async () => {
    for (let n = 0; n < 16; n++)
      assert.equal((await runs.run(owner, { command: 'x' }, deadline(0))).running, true);
    await assert.rejects(runs.run(owner, { command: 'x' }, deadline(0)), /16 terminals/);
  });

  itOnPosix('run a command through files in a shell with no integration', async () => {
    begin({ clock: systemClock });
    const terminal = await editor.open({
      shell: 'sh',
      integration: false,
      pid: process.ppid,
      facts: { start: '9' },
    });
    terminal.sendText = (line) => execFileSync('sh', ['-c', line], { stdio: 'ignore' });
    const { output, exit_code } = await runs.run(
      owner,
      { command: 'echo é; exit 3', tracked: terminal.tracked },
      deadline(),
    );
    assert.deepEqual([output, exit_code], ['é', 3]);
    assert.match((await read(terminal.tracked, recorder, 5)).note, /no shell integration/);
  });

  it('give the last lines by command, and after a cursor only what is new', async () => {
    const terminal = await editor.open({ facts: { tty: '/dev/null' } });
    for (const [line, output] of [
      ['one', '1\r\n2\r\n'],
      ['two', ''],
      ['three', '3\r\n4\r\n'],
    ]) {
      const command = terminal.run(line);
      await command.print(output);
      await command.end(0);
    }
    assert.deepEqual(await outputs(terminal, 4), [
      ['one', '2'],
      ['two', ''],
      ['three', '3\n4'],
    ]);
    const { cursor, note } = await read(terminal.tracked, recorder, 3);
    assert.match(note, /Earlier output is left out.*ended too fast/);
    await terminal.run('four').print('5');
    assert.deepEqual(await outputs(terminal, 9, cursor), [['four', '5']]);
    assert.match((await read(terminal.tracked, recorder, 9, '000000-1')).note, /cursor is from another/);
  });

  it("forget the user's commands when recording goes off, and still limit and keep an agent's", async () => {
    const terminal = await editor.open();
    const mine = terminal.run('secret');
    await mine.print('secret');
    await mine.end(0);
    const recording = recorder.of(terminal.tracked);
    recorder.expect(terminal.tracked, terminal.shellIntegration.executeCommand('serve'), 'serve');
    const [server] = terminal.commands;
    server.start();
    recorder.turn(false);
    for (let n = 0; n < 3; n++) await server.print('x\n'.repeat(maxRecordedBytes / 2));
    await server.print('hi');
    assert.deepEqual(
      recording.executions.map(({ command }) => command),
      ['serve'],
    );
    assert.ok(recording.current.chunks.reduce((sum, { bytes }) => sum + bytes.length, 0) <= maxRecordedBytes);
    assert.deepEqual(await outputs(terminal, 1), [['serve', 'hi']]);
  });

  it("wait for text, for a command's end, and for an agent to stop", async () => {
    begin({ clock: systemClock });
    const terminal = await editor.open();
    let agent;
    const wait = (wanted = {}, ms = 30_000) =>
      waitOn(
        { tracked: terminal.tracked, recorder, activity, clock: editor.clock, agent: () => agent },
        wanted,
        deadline(ms),
      );
    assert.match((await wait()).note, /No command has been recorded/);
    activity.typed(terminal.tracked, true);
    assert.equal((await wait({}, 0)).running, true);
    const command = terminal.run('serve');
    const waiting = wait({ text: 'ready' });
    await command.print('\x1b[?2004h\x1b[1mrea\x1b[0mdy');
    assert.deepEqual([(await waiting).matched, recorder.of(terminal.tracked).bracketed], [true, true]);
    agent = 'stopped';
    assert.equal((await wait()).running, true);
    agent = undefined;
    const ending = wait();
    await command.end(4);
    assert.equal((await ending).exit_code, 4);
  });

  it('type a launch as one quoted line, unless an unknown shell would cut it', async () => {
    const [known, unknown] = [await editor.open(), await editor.open({ shell: 'nu' })];
    await typeCommand(editor.terminals, known, ['agent', 'a b']);
    assert.deepEqual(known.typed, ["agent 'a b'"]);
    if (process.platform !== 'win32')
      await assert.rejects(typeCommand(editor.terminals, unknown, ['x'.repeat(5_000)]), /at most/);
    known.dispose();
    await assert.rejects(typeCommand(editor.terminals, known, ['agent']), /did not start/);
  });

  it('ask again for a process that the system did not tell of, and follow a relaunch', async () => {
    const terminal = await editor.open({ facts: null });
    assert.equal(terminal.tracked.start, '');
    await editor.pass(1_500);
    editor.processes.add(terminal.pid, 'zsh');
    await editor.pass(2_000);
    assert.equal(editor.terminals.get(`t${terminal.pid}`).shell, 'zsh');
    terminal.processId = Promise.resolve(editor.processes.add(700, 'fish').pid);
    editor.events.Change.fire(terminal);
    await turn();
    assert.deepEqual(
      editor.terminals.list().map(({ id }) => id),
      ['t700'],
    );
  });

  it('tell once of a burst of commands', async () => {
    const terminal = await editor.open();
    let told = 0;
    const subscription = editor.terminals.afterCommands(() => told++);
    for (let n = 0; n < 3; n++)
      await terminal
        .run('x')
        .end(0)
        .then(() => editor.pass(300));
    await editor.pass(1_000);
    subscription.dispose();
    assert.equal(told, 1);
  });
});
