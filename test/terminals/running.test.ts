import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setImmediate as turn } from 'node:timers/promises';
import { systemClock } from '../../src/base/clock';
import { read } from '../../src/terminals/recording/reading';
import { Recorder } from '../../src/terminals/recording/recorder';
import { maxRecordedBytes } from '../../src/terminals/recording/recording';
import { waitOn } from '../../src/terminals/recording/waiting';
import { TerminalActivity } from '../../src/terminals/running/activity';
import { Commands } from '../../src/terminals/running/commands';
import { Opener } from '../../src/terminals/running/opener';
import { Owners } from '../../src/terminals/running/owners';
import { Runs } from '../../src/terminals/running/runs';
import { fakeTerminals } from '../support/fake-terminals';
import { cleansUp, scratchFolder } from '../support/scratch';

describe('terminals, with no editor', () => {
  cleansUp();
  let editor, recorder, activity, owners, commands, runs;
  const begin = (options = {}) => {
    editor = fakeTerminals(options);
    recorder = new Recorder(editor.terminals, true);
    activity = new TerminalActivity(editor.terminals, recorder);
    const parts = {
      terminals: editor.terminals,
      recorder,
      activity,
      runsFolder: join(scratchFolder(), 'runs'),
    };
    const opener = new Opener(parts);
    owners = new Owners(editor.terminals, activity);
    commands = new Commands(parts, owners);
    runs = new Runs({ ...parts, opener, owners, commands, titlesReachTabs: () => true });
  };
  beforeEach(() => begin());
  afterEach(() => [recorder, activity, editor.terminals].forEach((part) => part.dispose()));
  const owner = { id: 'a', label: 'Agent', cwd: '/project' };
  const deadline = (ms = 30_000) => ({ ms, signal: new AbortController().signal });
  const outputs = async ({ tracked }, ...args) =>
    (await read(tracked, recorder, ...args)).commands.map(({ command, output }) => [command, output]);

  for (const [why, prepare, options = {}] of [
    [/running sleep 9/, (terminal) => terminal.run('sleep 9')],
    [
      /running vim/,
      ({ pid }) => {
        editor.processes.add(9, 'vim');
        editor.processes.all.get(pid).foreground = 9;
      },
    ],
    [
      /user may be typing/,
      (terminal) => {
        terminal.state.isInteractedWith = true;
        terminal.show();
      },
    ],
    [/runs WSL/, () => undefined, { shell: 'wsl.exe' }],
    [/not known to be at its prompt/, () => undefined, { shell: 'pwsh', integration: false }],
  ]) {
    it(`run nothing in a terminal where ${why.source}`, async () => {
      const terminal = await editor.open(options);
      prepare(terminal);
      await assert.rejects(runs.run(owner, { command: 'x', tracked: terminal.tracked }, deadline()), why);
      assert.deepEqual(terminal.typed, []);
    });
  }

  it("take an agent's unsubmitted keys for typing in PowerShell, whose line cannot be cleared", async () => {
    const pwsh = await editor.open({ shell: 'pwsh' });
    const bash = await editor.open();
    const holds = (isLeft) =>
      [pwsh, bash].map(({ tracked }) => {
        activity.leftOnLine(tracked, isLeft);
        return activity.mayHoldTyping(tracked);
      });
    assert.deepEqual([holds(true), holds(false)].flat(), [true, false, false, false]);
  });

  it("have a command's title while it runs, and after its end only if they are the agent's own", async () => {
    const { tracked: agents } = await editor.open();
    const { tracked: users } = await editor.open();
    owners.own(agents.terminal, { owner: owner.id, background: [] });
    const titles = () => [agents, users].map((tracked) => commands.titleOf(tracked));
    const recordings = [recorder.of(agents), recorder.of(users)];
    for (const recording of recordings) recording.begin('make', true);
    assert.deepEqual(titles(), ['Run: make', 'Run: make']);
    for (const recording of recordings) recording.end(recording.current, 0);
    assert.deepEqual(titles(), ['Run: make', undefined]);
    for (const recording of recordings) recording.begin('ls', false);
    assert.deepEqual(titles(), [undefined, undefined]);
  });

  it('know when the user was last in one', async () => {
    const left = await editor.open();
    const active = await editor.open();
    const never = await editor.open();
    left.show();
    active.show();
    assert.deepEqual(
      [left, active, never].map(({ tracked }) => activity.lastActive(tracked)),
      [editor.clock.now(), Infinity, undefined],
    );
  });

  it('close a new terminal that starts WSL', async () => {
    editor.state.onCreate = { shell: 'wsl.exe' };
    await assert.rejects(runs.run(owner, { command: 'x' }, deadline()), /runs WSL/);
    assert.deepEqual(editor.state.all, []);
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
    const server = recording.begin('serve', true);
    recorder.turn(false);
    for (let n = 0; n < 3; n++) recording.append(server, 'x\n'.repeat(maxRecordedBytes / 2));
    recording.append(server, 'hi');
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
