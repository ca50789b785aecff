import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '../../src/base/clock';
import { Alerts, isStale } from '../../src/roster/alerts';
import { cardsOf } from '../../src/roster/card';
import { takeConnection, takeHook } from '../../src/roster/intake';
import { requestOf } from '../../src/roster/summary';
import { fakeClock } from '../support/clock';
import { fakeProcesses } from '../support/fake-terminals';
import { rosterIn } from '../support/roster';
import { afterTest, cleansUp, onWindows, scratchFolder, waitFor } from '../support/scratch';

describe('the roster', () => {
  cleansUp();
  // Rows are stored only for processes that really run.
  const shell = { pid: process.ppid, start: '1' };
  const pane = { socket: '/tmux', id: '%1' };
  let processes, window, roster, home, transcript;
  const open = (options = {}) => {
    roster?.dispose();
    window = rosterIn({
      processes,
      home,
      shellOf: (id) => (/^t\d$/.test(id) ? shell : undefined),
      ...options,
    });
    roster = window.roster;
  };
  beforeEach(() => {
    processes = fakeProcesses();
    home = scratchFolder();
    transcript = join(home, 'c1.jsonl');
    open();
  });
  const sighting = (kind = 'claude', more = {}, pid = process.pid) => ({
    name: 'client',
    terminal: 't1',
    agent: { kind, process: { pid, start: processes.all.get(pid)?.start ?? '0' }, nested: false },
    ...more,
  });
  const input = (hook_event_name, more = {}) => ({
    hook_event_name,
    session_id: 'c1',
    transcript_path: transcript,
    ...more,
  });
  const hook = (name, more = {}, from = sighting()) =>
    takeHook(roster, from, 'claude', { at: Date.now(), input: input(name, more) });
  const status = (fields) => {
    mkdirSync(join(home, '.claude/sessions'), { recursive: true });
    writeFileSync(
      join(home, '.claude/sessions', `${process.pid}.json`),
      JSON.stringify({ statusUpdatedAt: Date.now(), ...fields }),
    );
  };
  const reaches = (phase, key = 't1') => waitFor(phase, () => roster.get(key)?.phase === phase, 5_000);
  const reload = async () => {
    await roster.stored();
    open();
    await roster.restore('t1');
  };

  it("follows an agent's files, from before their folder is there and after it has been removed", async () => {
    await roster.enter(sighting());
    await roster.refresh('t1');
    status({ status: 'idle' });
    await reaches('ready');
    // Wine cannot remove a folder that is being watched.
    if (!onWindows) rmSync(join(home, '.claude'), { recursive: true });
    status({ status: 'waiting' });
    await reaches('needs_you');
  });

  it("logs each change with its source and its rule, and no text of the user's", async () => {
    await hook('UserPromptSubmit', { prompt: 'secret' });
    await hook('StopFailure', { last_assistant_message: 'secret' });
    assert.deepEqual(window.lines, [
      'claude in t1: state unknown → working, by hook: a turn is running.',
      'claude in t1: working → failed, by hook: the turn has failed.',
    ]);
  });

  it('has a request that came during a reload, and alerts once for it', async () => {
    await hook('UserPromptSubmit', { prompt: 'Fix it' });
    await roster.refresh('t1');
    const event = { at: Date.now(), input: input('PermissionRequest', { tool_name: 'Bash' }) };
    roster.dispose();
    await window.missed.add(transcript, event, 1_000);
    await reload();
    assert.deepEqual([roster.get('t1').title, requestOf(roster.get('t1'))], ['Fix it', 'Asks to use Bash']);
    await waitFor('the alert', () => window.stops.length === 1);
    await reload();
    await roster.refresh('t1');
    assert.deepEqual([roster.get('t1').phase, window.stops], ['needs_you', []]);
  });

  it('shows an agent that ended during a reload as exited, and sweeps what it has left', async () => {
    await hook('SessionStart');
    await roster.refresh('t1');
    processes.all.delete(process.pid);
    await reload();
    assert.equal(roster.get('t1').phase, 'exited');
    utimesSync(window.missed.pathOf(transcript), 1, 1);
    await roster.sweepStored();
    assert.equal(existsSync(window.missed.pathOf(transcript)), false);
  });

  it('gives a resumed conversation its title back, and resumes it where it began', async () => {
    await hook('SessionStart', { cwd: '/project' });
    roster.dispatch('t1', { type: 'renamed', title: 'Kept', by: 'agent' });
    await hook('UserPromptSubmit', { cwd: '/project/deep' });
    await waitFor('the title to be stored', () => window.conversations.find('claude', 'c1'));
    assert.deepEqual(
      [roster.get('t1').cwd, (await window.conversations.list())[0].cwd],
      ['/project/deep', '/project'],
    );
    roster.release('t1', false);
    await hook('UserPromptSubmit', { prompt: 'Other words' });
    await waitFor('the title', () => roster.get('t1').title === 'Kept');
  });

  it("keeps a pane's row while tmux is detached, brings it back when that is attached again, and drops it when its agent ends", async () => {
    const inPane = sighting('claude', { pane });
    await hook('UserPromptSubmit', { prompt: 'In tmux' }, inPane);
    await roster.enter({ ...inPane, terminal: undefined });
    assert.deepEqual(
      roster.all().map(({ terminal }) => terminal),
      [''],
    );
    roster.handOver('/tmux:%1');
    appendFileSync(
      transcript,
      `${JSON.stringify({ type: 'user', timestamp: new Date(), message: { content: '[Request interrupted by user]' } })}\n`,
    );
    const changed = [];
    roster.onDidChange((terminal) => changed.push(terminal));
    const { title, phase } = await roster.enter(inPane);
    assert.deepEqual([title, phase, changed], ['In tmux', 'interrupted', ['', 't1']]);
    await roster.enter({ ...inPane, terminal: 't2' });
    assert.deepEqual(changed.slice(2, 4), ['t1', 't2']);
    processes.all.delete(process.pid);
    await takeConnection(roster, inPane, 'disconnected', 0);
    await waitFor(
      'the row to go',
      async () => roster.all().length === 0 && (await window.store.all()).length === 0,
    );
  });

  it("lets neither a guest nor another agent's hook disturb the state", async () => {
    await roster.enter(sighting('copilot'));
    await hook('Stop', {}, sighting('copilot'));
    const guest = sighting('claude', {}, processes.add(50, 'claude').pid);
    await hook('Stop', {}, { ...guest, agent: { ...guest.agent, nested: true } });
    assert.deepEqual([roster.get('t1').kind, roster.get('t1').phase], ['copilot', 'unknown']);
    // The same hook counts once that process is the terminal's own agent.
    await hook('Stop', {}, guest);
    assert.deepEqual([roster.get('t1').kind, roster.get('t1').phase], ['claude', 'finished']);
  });

  it("keeps a launch's record for the built-in agent that one of the user's own starts", async () => {
    open({ setting: [{ id: 'work', command: 'work.sh' }] });
    roster.add({ key: 't1', terminal: 't1', shell, name: 'Work', kind: 'work', title: 'Task' });
    const wrapper = sighting('work', {}, processes.add(2, 'sh work.sh').pid);
    await roster.enter(wrapper);
    const { kind, launchedAs, title, name } = await roster.enter({
      ...sighting(),
      agent: { ...sighting().agent, wrapper: wrapper.agent },
    });
    assert.deepEqual([kind, launchedAs, title, name], ['claude', 'work', 'Task', 'Work']);
  });

  it("takes a client's name and an agent's first conversation from their calls", async () => {
    await takeConnection(roster, { ...sighting(null), name: 'Tester' }, 'called', 0);
    await takeConnection(roster, { name: 'A script', terminal: 't3' }, 'called', 0);
    const codex = sighting('codex', { terminal: 't2' });
    for (const conversation of ['own', 'subagent'])
      await takeConnection(roster, { ...codex, conversation }, 'called', Date.now());
    await takeConnection(roster, codex, 'listed', 0);
    assert.deepEqual(
      roster.all().map(({ name, connected, conversation }) => [name, connected, conversation?.id]),
      [
        ['Tester', undefined, undefined],
        ['Codex', true, 'own'],
      ],
    );
  });

  it("does not take another row's conversation for an agent's own", async () => {
    const [own, anothers] = [randomUUID(), randomUUID()];
    for (const id of [own, anothers]) {
      mkdirSync(join(home, '.copilot/session-state', id), { recursive: true });
      writeFileSync(join(home, '.copilot/session-state', id, `inuse.${process.pid}.lock`), '');
    }
    const open = { [own]: { openedAt: '2026-01-01' }, [anothers]: { openedAt: '2026-01-02' } };
    writeFileSync(join(home, '.copilot/open-sessions-state.json'), JSON.stringify(open));
    const other = sighting('codex', { terminal: 't2', conversation: anothers }, process.ppid);
    await takeConnection(roster, other, 'called', Date.now());
    await takeConnection(roster, sighting('copilot'), 'connected', Date.now());
    assert.equal(await waitFor('its conversation', () => roster.get('t1').conversation?.id, 5_000), own);
  });

  it('notices by itself that an agent has been continued or has exited, but not from a query that fails', async () => {
    const clock = fakeClock();
    open({ clock });
    const info = processes.add(2 ** 30, 'agent', { stopped: true });
    await roster.enter(sighting('mine', {}, info.pid));
    await roster.checkProcess('t1');
    const phases = [roster.get('t1').phase];
    const { get } = processes;
    for (const change of [
      () => delete info.stopped,
      () => {
        processes.get = () => Promise.reject(new Error('ps failed'));
      },
      () => {
        processes.get = get;
        processes.all.delete(info.pid);
      },
    ]) {
      change();
      await clock.sleep(2_000);
      phases.push(roster.get('t1').phase);
    }
    assert.deepEqual(phases, ['suspended', 'unknown', 'unknown', 'exited']);
  });

  describe('tells the user', () => {
    let shown, relayed, user, alerts;
    beforeEach(() => {
      shown = [];
      relayed = [];
      user = { isWatching: false, isPresent: true, wants: ['needs_you', 'done', 'message'] };
      const audience = {
        isWatching: async () => user.isWatching,
        wants: (event) => user.wants.includes(event),
        isPresent: () => user.isPresent,
        labelOf: ({ title }) => title,
        show: (alert) => shown.push(alert),
        relay: ({ event }) => relayed.push(event),
      };
      alerts = new Alerts(roster, audience, systemClock);
      afterTest(() => alerts.dispose());
    });
    const stop = async (name, more = {}) => {
      const before = window.stops.length;
      await hook('UserPromptSubmit', { prompt: 'Task' });
      await waitFor('a later millisecond', () => Date.now() > roster.get('t1').since);
      await hook(name, more);
      await waitFor('the stop', () => window.stops.length > before);
    };

    it('what is asked, why it failed and what came of it', async () => {
      await stop('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'make' } });
      await stop('StopFailure', { error: 'rate_limit' });
      await stop('Stop', { last_assistant_message: '**All**\ndone' });
      const [card] = cardsOf(
        roster.all(),
        () => undefined,
        () => undefined,
      );
      assert.deepEqual(
        shown.map((alert) => [alert.heading, alert.message, alert.level, isStale(alert, card)]),
        [
          ['Task', 'Needs you. Asks to use Bash: make', 'warning', true],
          ['Task', 'Failed. rate_limit', 'error', true],
          ['Task', 'Finished. All done', 'info', false],
        ],
      );
    });

    it('away from the screen, also of the agent in front once they have left it', async () => {
      await stop('StopFailure');
      user.isWatching = true;
      await stop('PermissionRequest');
      user.isPresent = false;
      await stop('Stop');
      alerts.asked(roster.get('t1'), { id: 'q', text: 'Go\non?' });
      assert.deepEqual(
        [relayed, shown.map(({ message }) => message)],
        [
          ['failed', 'done', 'needs_you'],
          ['Failed.', 'Asks: Go on?'],
        ],
      );
    });

    it('nothing of an agent that they watch, have muted or have just heard from', async () => {
      user.isWatching = true;
      await stop('StopFailure');
      assert.equal(roster.get('t1').unread, undefined);
      user.isWatching = false;
      const call = () => alerts.called(roster.get('t1'), { message: 'Come' });
      assert.equal(await call(), true);
      await stop('Stop');
      roster.dispatch('t1', { type: 'muted', muted: true });
      await stop('StopFailure');
      assert.deepEqual(
        [await call(), roster.get('t1').unread, shown.map(({ message }) => message)],
        [false, true, ['Come']],
      );
    });
  });
});
