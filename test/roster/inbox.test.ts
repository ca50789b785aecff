import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as turn } from 'node:timers/promises';
import { isSameData } from '../../src/base/json';
import { parseAction, parseResult } from '../../src/roster/actions';
import { AlertCommand } from '../../src/roster/alert-command';
import { isStale } from '../../src/roster/alerts';
import { can, parseWindowCards } from '../../src/roster/card';
import { factsOf, sayingsOf, stateOf } from '../../src/roster/card-text';
import { Inbox } from '../../src/roster/inbox';
import { Requests } from '../../src/roster/requests';
import { nextJump, roundMs } from '../../src/roster/round';
import { isListedIn, reloadGraceMs, Strays } from '../../src/roster/strays';
import { gather, periodMs, ToastQueue } from '../../src/roster/toast-queue';
import { fakeClock } from '../support/clock';
import { card, claudeIn, fakeOthers } from '../support/inbox';
import { afterTest, cleansUp, scratchFolder, waitFor } from '../support/scratch';

const overTheWire = (value) => JSON.parse(JSON.stringify(value));

describe('the inbox', () => {
  cleansUp();
  let window, others, inbox, self, performed;
  beforeEach(() => {
    window = claudeIn();
    others = fakeOthers();
    performed = [];
    self = { pid: 1, name: 'own', isFocused: false, focusedAt: 5 };
    const { roster, clock } = window;
    inbox = new Inbox({
      roster,
      others,
      requests: new Requests(roster, clock),
      self: () => self,
      placeOf: ({ terminal }) => `tab ${terminal}`,
      perform: async (action) => {
        performed.push(action);
        return { is: 'done' };
      },
    });
    afterTest(() => inbox.dispose());
  });

  it("lists its own agents first, each once, and takes an action to the agent's own window", async () => {
    await window.hook('SessionStart');
    others.set({ pid: 2, name: 'other', cards: [card('t1'), card('t7', { instance: 'i' })] });
    assert.deepEqual(
      inbox.windows().map(({ name, cards }) => [name, cards.map(({ key }) => key)]),
      [
        ['own', ['t1']],
        ['other', ['t7']],
      ],
    );
    for (const key of ['t1', 't7']) await inbox.act(inbox.card(key), { type: 'close' });
    assert.deepEqual(
      [performed.map(({ key }) => key), others.acted],
      [['t1'], [[2, { type: 'close', key: 't7', instance: 'i' }]]],
    );
    await assert.rejects(inbox.act(card('t9'), { type: 'close' }), /no longer listed/);
  });

  it('says what is asked and what came of a turn, in a card that another window reads whole', async () => {
    const read = () => {
      const [own] = inbox.own().cards;
      const [theirs] = parseWindowCards(overTheWire(inbox.own()), 1).cards;
      assert.ok(isSameData(theirs, { ...own, unread: Boolean(own.unread), muted: false }));
      const able = Object.keys(can).filter((name) => can[name](theirs));
      return [
        stateOf(theirs, own.since + 180_000),
        ...factsOf(theirs, 'main'),
        ...sayingsOf(theirs),
        ...able,
      ].join('|');
    };
    await window.hook('UserPromptSubmit', { prompt: 'Fix it', cwd: '/project' });
    assert.equal(read(), 'working 3m|Claude Code|project @ main|reply|interrupt|close');
    await window.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'a\nb' } });
    assert.match(read(), /^needs you 3m.*\|Asks to use Bash: a\nb\|answer\|reply\|close$/);
    await window.hook('Stop', { last_assistant_message: '# **Fixed**' });
    window.roster.dispatch('t1', { type: 'exited' });
    assert.match(read(), /^exited 3m.*\|Fixed\|resume\|close$/);
  });

  it('names what waits on a row', async () => {
    await window.hook('SessionStart');
    const waiting = ['file', 'image', 'diff'].map((kind) => ({ [kind]: { path: `/${kind}` } }));
    window.roster.dispatch('t1', { type: 'held', waiting, isNews: true });
    window.roster.dispatch('t1', { type: 'queued', messages: [{ text: 'Later', at: 0, stage: 'held' }] });
    const { showings, queued, isHolding } = inbox.card('t1');
    assert.deepEqual([showings, queued, isHolding], [['/file', '/image', '/diff'], ['Later'], true]);
  });

  it('tells namesakes apart, and passes changes that come together on as one', async () => {
    let changes = 0;
    inbox.onDidChangeOwn(() => changes++);
    const shell = { pid: 0, start: '' };
    for (const [terminal, title] of [['t1'], ['t2'], ['t3', 'Titled']])
      window.roster.add({ key: terminal, terminal, shell, name: 'A script', title });
    await turn();
    assert.deepEqual(
      [inbox.cards().map(({ label }) => label), changes],
      [['A script (tab t1)', 'A script (tab t2)', 'Titled'], 1],
    );
  });

  it('finds the user in the window with the focus, or in the last that had it', () => {
    const attended = (...windows) => {
      others.set(
        ...windows.map((fields, at) => ({
          pid: at + 2,
          cards: [],
          focusedAt: 0,
          isFocused: false,
          ...fields,
        })),
      );
      return inbox.attended().pid;
    };
    assert.deepEqual(
      [
        attended({}),
        attended({ focusedAt: 9 }),
        attended({ focusedAt: 9 }, { isFocused: true }),
        attended({ isFocused: true, trouble: 'silent' }),
      ],
      [1, 2, 3, 1],
    );
    self = { ...self, isFocused: true };
    inbox.refresh();
    assert.equal(attended({ isFocused: true, focusedAt: 9 }), 1);
  });

  it('reads every action as it was sent, and names one that it does not know', () => {
    const spot = { window: 1, terminal: 't1', key: 't1' };
    const onRow = [
      { type: 'show', origin: spot },
      { type: 'open', path: '/a' },
      { type: 'read', id: 'r' },
      { type: 'answer', id: 'r', reply: { is: 'deny', reason: 'No' } },
      { type: 'send', text: 'Hello', isAgreed: false },
      { type: 'rename', title: 'Name' },
      { type: 'mute', muted: true },
      ...['interrupt', 'close', 'dismiss', 'release', 'unqueue', 'explain', 'settle'].map((type) => ({
        type,
      })),
    ];
    const alert = {
      key: 'k',
      event: 'failed',
      heading: 'h',
      message: 'm',
      level: 'error',
      leadsTo: 'k',
      since: 1,
    };
    for (const action of [
      ...onRow.map((one) => ({ ...one, key: 'k', instance: 'i' })),
      { type: 'return', spot },
      { type: 'alert', alert },
      { type: 'unsaved' },
    ])
      assert.deepEqual(overTheWire(parseAction(action)), action);
    for (const action of [{ type: 'later' }, { type: 'answer', reply: {} }])
      assert.throws(() => parseAction(action), /older Termspan/);
    const result = { is: 'done', changes: [{ at: 1, to: 'ready', why: 'Because.' }] };
    assert.deepEqual(overTheWire(parseResult(result)), result);
    assert.throws(() => parseResult({}), /does not understand/);
  });
});

describe('an agent in a detached tmux session', () => {
  cleansUp();
  const pane = { socket: '/tmux', id: '%1' };
  const key = '/tmux:%1';
  function windowWith(options = {}) {
    const others = fakeOthers();
    const clock = fakeClock();
    const window = claudeIn({ ...options, isElsewhere: (one) => isListedIn(others, one) });
    const strays = new Strays(window.roster, others, clock, 50);
    afterTest(() => strays.dispose());
    return { ...window, others, clock, strays, terminal: () => window.roster.get(key)?.terminal };
  }

  it('stays when its tab closes, and gives way to a window that shows it or has the lower pid', async () => {
    for (const [pid, place, stays] of [
      [60, 'detached', true],
      [40, 'detached', false],
      [60, 'tab', false],
    ]) {
      const window = windowWith();
      await window.roster.enter(window.sighting({ pane }));
      window.roster.release('t1', false);
      window.others.set({ pid, cards: [card(key, { place })] });
      assert.equal(window.terminal(), stays ? '' : undefined);
    }
  });

  it('is taken up when its window has closed, but not while that only reloads', async () => {
    const first = windowWith();
    await first.hook('UserPromptSubmit', { prompt: 'Kept' }, { from: first.sighting({ pane }) });
    await first.roster.stored();
    first.roster.dispose();
    const second = windowWith({ home: first.home });
    second.processes.add(process.ppid, 'bash', { start: '1' });
    await second.strays.adopt();
    assert.equal(second.terminal(), undefined);
    second.processes.all.delete(process.ppid);
    second.others.set({ pid: 7, cards: [card(key)] });
    await second.strays.adopt();
    assert.equal(second.terminal(), undefined);
    second.others.set();
    await second.clock.sleep(reloadGraceMs);
    await waitFor('the row', () => second.roster.get(key)?.title === 'Kept');
  });

  it('gets a row with no tab ever, unless a terminal outside the editor shows it', async () => {
    const { roster, sighting } = windowWith();
    assert.equal(await roster.enter(sighting({ pane, terminal: undefined })), undefined);
    assert.equal(
      (await roster.enter(sighting({ pane, terminal: undefined, isDetached: true }))).terminal,
      '',
    );
  });
});

describe('a round of the agents', () => {
  const cards = ['a', 'b', 'c'].map((key, at) => card(key, { waitingSince: at }));
  const editor = { window: 1 };
  const at = (key) => ({ window: 1, terminal: key, key });
  const round = { origin: editor, last: 'a', standing: at('a'), at: 0 };
  for (const [what, listed, here, before, now, expected] of [
    ['begins with the longest wait', cards, editor, undefined, 0, ['a', editor]],
    ['keeps its origin when an agent has been answered', cards.slice(1), at('a'), round, 1, ['b', editor]],
    [
      'goes on past a window that could not be raised',
      cards,
      editor,
      { ...round, standing: editor },
      1,
      ['b', editor],
    ],
    [
      'goes on while the keyboard is still on its way',
      cards,
      editor,
      { ...round, origin: at('c') },
      100,
      ['b', at('c')],
    ],
    ['begins anew from the editor', cards, editor, { ...round, origin: at('c') }, 5_000, ['a', editor]],
    ['begins anew from another place', cards, at('c'), round, 1, ['a', at('c')]],
    ['begins anew after a long stay', cards, at('a'), round, roundMs, ['b', at('a')]],
    ['has no jump when nobody waits', [card('a')], editor, round, 1, undefined],
  ])
    it(what, () => {
      const jump = nextJump(listed, here, before, now);
      assert.deepEqual(jump && [jump.card.key, jump.origin], expected);
    });
});

describe('toasts', () => {
  let clock, queue, shown, stale;
  beforeEach(() => {
    clock = fakeClock();
    shown = [];
    stale = [];
    const present = (alerts, earlier) =>
      shown.push(`${clock.now()} ${alerts.map(({ key }) => key)}${earlier ? `+${earlier}` : ''}`);
    queue = new ToastQueue({ isStale: ({ key }) => stale.includes(key), present }, clock);
  });
  const post = async (event, keys, gapMs) => {
    for (const key of keys) {
      queue.post({ key, event });
      await clock.sleep(gapMs);
    }
    await clock.sleep(3 * periodMs);
    queue.dispose();
  };

  it('are one for stops that come close together, without those that are over', async () => {
    stale = ['b'];
    await post('done', 'abc', 500);
    assert.deepEqual(shown, [`${1_000 + gather.quietMs} a,c`]);
  });

  it('are not held back for ever by a stream of stops, which gives one in each period', async () => {
    await post('needs_you', 'abcdefg', 900);
    assert.deepEqual(shown, [`${gather.maxMs} a,b,c,d`, `${gather.maxMs + periodMs} e,f,g`]);
  });

  it("come at once for messages, three at most and each agent's newest later", async () => {
    await post('message', 'aaabcd', 0);
    assert.deepEqual(shown, ['0 a', '0 b', '0 c', '5000 a+1', '5000 d']);
  });

  it('are dropped for a stop that the user has been to, and for a question that is gone', () => {
    const stop = { event: 'done', since: 0 };
    const asked = { event: 'needs_you', request: 'q' };
    assert.deepEqual(
      [
        isStale(stop, card('a', { unread: true })),
        isStale(stop, card('a')),
        isStale(asked, card('a', { request: {} })),
        isStale(asked, card('a')),
        isStale({ event: 'message' }),
      ],
      [false, true, false, true, false],
    );
  });
});

describe('the alert command', () => {
  cleansUp();
  const alert = { event: 'done', heading: '$(id) "x"', message: 'Finished.', level: 'info' };
  const run = async (...command) => {
    const reports = [];
    await new AlertCommand({ command: () => command, report: (problem) => reports.push(problem) }).run(
      alert,
      { window: 'w', isAway: true },
    );
    return reports;
  };

  it('gets the event as JSON on its input', async () => {
    const file = join(scratchFolder(), 'event');
    assert.deepEqual(
      await run(process.execPath, '-e', 'fs.writeFileSync(process.argv[1], fs.readFileSync(0))', file),
      [undefined],
    );
    assert.deepEqual(JSON.parse(readFileSync(file, 'utf8')), {
      version: 1,
      event: 'done',
      title: alert.heading,
      message: 'Finished.',
      level: 'info',
      agent: null,
      cwd: null,
      window: 'w',
      away: true,
    });
  });

  it('is reported if it fails, and not run if it is not set', async () => {
    assert.match((await run('no-such-program'))[0], /alertCommand failed: "no-such-program" is not on PATH/);
    assert.deepEqual(await run(), []);
  });
});
