import assert from 'node:assert/strict';
import { primer, TabTitle } from '../../src/terminals/titles/tab-title';
import { fakeClock } from '../support/clock';

/** A tab that behaves as VS Code's does, with the title that keeps it. */
function editor({
  support = 'forAgents',
  primes = true,
  lagMs = 20,
  template = (text) => text,
  ...start
} = {}) {
  const clock = fakeClock();
  const tab = {
    process: 'node',
    sequence: '',
    primed: false,
    pinned: undefined,
    active: false,
    alive: true,
    support,
    lagMs,
    writes: [],
    echoes: [],
    overwrites: [],
    ...start,
  };
  const receive = (title) => {
    tab.sequence = title.trim();
    tab.primed ||= primes && /claude\s*code/i.test(title);
  };
  const name = () => {
    const shows = tab.support === 'always' || (tab.support === 'forAgents' && tab.primed);
    return tab.pinned ?? (shows && tab.sequence ? template(tab.sequence) : tab.process);
  };
  const host = {
    name,
    restored: start.restored ?? false,
    support: () => tab.support,
    wrapsTitle: () => template('x') !== 'x',
    expectsEcho: () => tab.support !== 'never',
    reportOverwrite: (title) => tab.overwrites.push(title),
    hasOrdinaryName: async () => name() === tab.process,
    commandTitle: () => undefined,
    async write(titles) {
      tab.writes.push(titles);
      clock.at(tab.lagMs, () => titles.forEach(receive));
      return !tab.unwritable;
    },
    roundTrip: async () => undefined,
    pin: async (text) => {
      if (!tab.active) return undefined;
      tab.pinned = text();
      return tab.pinned;
    },
    reportEcho: (appeared) => tab.echoes.push(appeared),
  };
  const title = new TabTitle(host, clock);
  return Object.assign(tab, {
    name,
    title,
    clock,
    receive,
    /** Resolves to whether the agent would be told "shown". */
    async set(text, more = {}) {
      await title.want({ text, pinWhen: 'noEcho', isCurrent: async () => tab.alive, ...more });
      return title.holds(text);
    },
    /** Lets time pass with the regular checks, and gives the tab's name at each. */
    async pass(ms) {
      const names = [];
      for (const end = clock.now() + ms; clock.now() < end;) {
        await clock.sleep(100);
        if (title.isWatched) await title.check();
        names.push(name());
      }
      return names;
    },
    /** The program writes a title of its own every `ms`, until the returned function is called. */
    spin(ms) {
      let going = true;
      const step = () => {
        if (!going) return;
        receive(`own ${clock.now()}`);
        clock.at(ms, step);
      };
      step();
      return () => {
        going = false;
      };
    },
  });
}

describe("a tab's title", () => {
  it('is primed where the editor shows only what agents write, and only while it is not showing', async () => {
    const tab = editor();
    assert.equal(await tab.set('One'), true);
    assert.equal(await tab.set('Two', { mark: '◐' }), true);
    assert.deepEqual([tab.name(), tab.writes], ['◐ Two', [[primer, 'One'], ['◐ Two']]]);
  });

  it('is not primed where the editor shows every sequence, among other things', async () => {
    const tab = editor({ support: 'always', template: (text) => `${text} - project` });
    await tab.set('Task', { mark: '🔔' });
    assert.equal(await tab.set('Task'), true);
    assert.deepEqual([tab.name(), tab.writes], ['Task - project', [['🔔 Task'], ['Task']]]);
  });

  it('gives way to the ordinary name at the end', async () => {
    const tab = editor();
    await tab.set('Task');
    await tab.title.want(undefined);
    assert.deepEqual([(await tab.pass(100))[0], tab.title.isWatched], ['node', false]);
  });

  it('comes back when the editor forgets the priming, but not for an agent that has exited', async () => {
    const tab = editor();
    await tab.set('Task');
    tab.primed = false;
    assert.equal((await tab.pass(100))[0], 'Task');
    Object.assign(tab, { primed: false, alive: false, process: 'bash' });
    assert.deepEqual([(await tab.pass(300)).at(-1), tab.primed], ['bash', false]);
  });

  it('is written again after each title of a program that pauses between its own, with no pin', async () => {
    const tab = editor({ active: true });
    await tab.set('Task', { pinWhen: 'noEchoOrOverwritten' });
    tab.spin(1_030);
    assert.deepEqual([new Set(await tab.pass(10_000)).has('Task'), tab.pinned], [true, undefined]);
    assert.ok((await tab.pass(10_000)).filter((name) => name === 'Task').length >= 95);
  });

  for (const ms of [5, 30, 100]) {
    it(`is not called shown under a known agent's spinner of ${ms} ms, is never pinned, and returns in a pause`, async () => {
      const tab = editor({ active: true });
      const stop = tab.spin(ms);
      assert.equal(await tab.set('Task'), false);
      await tab.pass(2_000);
      const writes = tab.writes.length;
      await tab.pass(5_000);
      assert.deepEqual([tab.writes.length, tab.title.state.is, tab.pinned], [writes, 'contested', undefined]);
      stop();
      assert.equal((await tab.pass(1_200)).at(-1), 'Task');
    });
  }

  it('is pinned against an unknown program that keeps writing, once its tab is active', async () => {
    const tab = editor();
    tab.spin(400);
    await tab.set('Task', { pinWhen: 'noEchoOrOverwritten' });
    await tab.pass(3_000);
    assert.equal(tab.pinned, undefined);
    tab.active = true;
    await tab.title.update();
    assert.deepEqual([tab.pinned, await tab.title.holds('Task')], ['Task', true]);
  });

  for (const [what, options] of [
    ['shows no sequences', { support: 'never' }],
    ['ignores the priming', { primes: false }],
    ['cannot be written to', { unwritable: true, primes: false }],
  ]) {
    it(`is pending, and pinned at a visit, where the editor ${what}`, async () => {
      const tab = editor(options);
      assert.equal(await tab.set('Task'), false);
      await tab.pass(15_000);
      assert.deepEqual([tab.name(), tab.echoes], ['node', [false]]);
      tab.active = true;
      assert.equal(await tab.set('Task'), true);
      assert.equal(await tab.set('Next'), true);
      await tab.title.want(undefined);
      assert.equal(tab.pinned, 'Next');
    });
  }

  it('reports whether a title appeared, and tries again when the setting changes', async () => {
    const tab = editor({ primes: false });
    await tab.set('Task');
    assert.deepEqual(tab.echoes, []);
    await tab.pass(15_000);
    tab.support = 'always';
    await tab.title.retry();
    assert.deepEqual([tab.echoes, tab.name()], [[false, true], 'Task']);
  });

  it("is never pinned if it is only a prompt's first words, or its agent has exited", async () => {
    const tab = editor({ support: 'never', active: true });
    await tab.set('Words', { pinWhen: 'never' });
    tab.alive = false;
    await tab.set('Task');
    assert.equal(tab.pinned, undefined);
    tab.alive = true;
    await tab.set('Task');
    assert.equal(tab.pinned, 'Task');
  });

  for (const [when, prepare] of [
    ['its first title', () => undefined],
    ['a later title', (tab) => tab.set('One')],
    ["a title that replaces the program's own", (tab) => tab.set('Two').then(() => tab.receive('◇ Ready'))],
  ]) {
    it(`is not pinned because the editor has fallen behind with ${when}`, async () => {
      const tab = editor({ active: true });
      await prepare(tab);
      tab.lagMs = 5_000;
      assert.equal(await tab.set('Two'), false);
      await tab.pass(12_000);
      tab.lagMs = 20;
      assert.equal(await tab.set('Two', { mark: '🔔' }), true);
      assert.deepEqual([tab.name(), tab.pinned], ['🔔 Two', undefined]);
    });
  }

  it("is not called shown because the user's name for the tab holds it", async () => {
    const tab = editor();
    await tab.set('Fix login redirect');
    tab.pinned = 'Fix login redirect (mine)';
    await tab.pass(500);
    assert.equal(await tab.set('Fix login'), false);
  });

  it("leaves the user's own name after a reload, and clears a title whose agent exited meanwhile", async () => {
    const named = editor({ restored: true, pinned: 'By hand', active: true });
    await named.set('Task', { isRestored: true });
    assert.equal((await named.pass(15_000)).at(-1), 'By hand');
    const left = editor({ restored: true, support: 'always', sequence: '◐ Task' });
    await left.title.want(undefined);
    assert.equal((await left.pass(100))[0], 'node');
  });

  it('does not take a new process name for a test title', async () => {
    const tab = editor({ primes: false, process: 'bash' });
    tab.clock.at(100, () => {
      tab.process = 'node';
    });
    assert.equal(await tab.title.probe('Test'), 'noEcho');
  });

  it("leaves the user's own name until the text changes", async () => {
    const tab = editor({ active: true });
    await tab.set('Task');
    tab.pinned = 'By hand';
    await tab.pass(500);
    assert.deepEqual([await tab.set('Task', { mark: '✓' }), tab.name()], [false, 'By hand']);
    assert.deepEqual([await tab.set('Next'), tab.name()], [true, 'Next']);
  });

  it('knows its own pin, and its own sequence, after a reload', async () => {
    assert.equal(await editor({ restored: true, pinned: 'Task', support: 'never' }).set('Task'), true);
    const template = (text) => `${text} - project`;
    assert.equal(
      await editor({ restored: true, support: 'always', sequence: 'Task', template }).set('Task'),
      true,
    );
  });

  it('does not take a pinned name that holds the title for the title', async () => {
    assert.equal(await editor({ restored: true, pinned: 'Task 2' }).set('Task'), false);
  });

  it('tries a test title, and puts back what belongs there', async () => {
    const tab = editor();
    assert.equal(await tab.title.probe('Test'), 'echo');
    assert.equal((await tab.pass(100))[0], 'node');
    await tab.set('Task');
    assert.deepEqual([await tab.title.probe('Test'), tab.name()], ['echo', 'Task']);
    assert.deepEqual(
      ['Test', primer, 'Other'].map((text) => tab.title.wrote(text)),
      [true, true, false],
    );
    assert.equal(await editor({ primes: false }).title.probe('Test'), 'noEcho');
  });
});
