import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import * as z from 'zod';
import { catalog } from '../../src/tools/catalog';
import { buttonsFor } from '../../src/tools/confirm/buttons';
import { legible, quoted, tabLabel, withShortWords } from '../../src/tools/confirm/legible';
import { QuestionQueue, readingMs } from '../../src/tools/confirm/queue';
import { Dispatcher } from '../../src/tools/dispatcher';
import { defineTool } from '../../src/tools/tool';
import { selection } from '../support/fake-window';
import { awkwardText } from '../support/scratch';

describe('confirmation in the dispatcher', () => {
  /** Calls a tool whose user does `meanwhile` and then says yes. */
  async function callWith(name, meanwhile, args = {}) {
    const world = { subject: 'a', toolsets: ['execute', 'teardown'], controller: new AbortController() };
    const seen = { ran: [], asked: [], voided: [] };
    const input = { text: z.string().optional(), cwd: z.string().optional() };
    const run = async (_args, _context, target) => {
      seen.ran.push(target);
      return 'done';
    };
    const question = async () => {
      if (!world.subject) throw new Error('It is gone.');
      return { wish: 'kill', subject: world.subject, target: '%1' };
    };
    const tools = [
      defineTool({ name: 'kill', toolset: 'teardown', input, question, run }),
      defineTool({ name: 'mute', toolset: 'teardown', input, run }),
      defineTool({ name: 'run', toolset: 'execute', input, run }),
    ];
    const { content } = await new Dispatcher(tools, {}).call(name, args, {
      policy: () => ({ selections: [selection({ toolsets: world.toolsets })], confirmExecute: true }),
      identify: async () => ({}),
      signal: world.controller.signal,
      confirm: async (asked) => {
        seen.asked.push(asked);
        return meanwhile(world) ?? 'yes';
      },
      voided: (_question, why) => seen.voided.push(why),
    });
    return { ...seen, text: content[0].text };
  }

  it('runs a teardown tool after a yes, on the target that was asked about', async () => {
    const { ran, asked, voided } = await callWith('kill', () => undefined);
    assert.deepEqual([ran, asked.length, voided], [['%1'], 1, []]);
  });

  const changing = (change) => (world) => {
    Object.assign(world, change);
  };
  for (const [what, tool, meanwhile, error, told] of [
    ['a no', 'kill', () => 'no', /said no/, []],
    ['silence', 'kill', () => 'unanswered', /did not answer/, []],
    ['a no under confirmExecute', 'run', () => 'no', /said no/, []],
    [
      'a target that changed',
      'kill',
      changing({ subject: 'b' }),
      /target changed/,
      ['the target had changed'],
    ],
    ['a target that went', 'kill', changing({ subject: '' }), /target changed/, ['the target had changed']],
    [
      'its toolset going off',
      'kill',
      changing({ toolsets: [] }),
      /is off/,
      ['that tool had been turned off'],
    ],
    ['execute going off', 'run', changing({ toolsets: [] }), /is off/, ['that tool had been turned off']],
    ['the end of its call', 'kill', (world) => world.controller.abort(), /abort/, ['its call had ended']],
    ['a declaration with no question', 'mute', () => undefined, /has no question/, []],
  ]) {
    it(`runs nothing after ${what}`, async () => {
      const { ran, voided, text } = await callWith(tool, meanwhile);
      assert.deepEqual([ran, voided], [[], told]);
      assert.match(text, error);
    });
  }

  it("puts an execute tool's short arguments ahead of a long one", async () => {
    const { asked } = await callWith('run', () => 'no', { text: 'x'.repeat(5_000), cwd: '/etc' });
    assert.match(
      legible(asked[0].detail),
      /^CUT: 3016 more characters are not shown.\n\ncwd: \/etc\ntext: x/,
    );
  });

  it('marks every teardown and execute tool of the catalog as destructive', () => {
    const harmful = catalog.filter(({ toolset }) => toolset === 'teardown' || toolset === 'execute');
    assert.ok(harmful.length > 10);
    assert.deepEqual(
      harmful.filter(({ hints }) => hints.readOnlyHint || !hints.destructiveHint),
      [],
    );
  });
});

describe('the queue of questions', () => {
  function queueOf(waitMs = 60_000) {
    const user = { now: 0, shown: [], voided: [] };
    const presenter = {
      present: (question, again) =>
        new Promise((resolve) => {
          user.shown.push(question.wish + (again ? ' again' : ''));
          user.press = async (button, afterMs) => {
            user.now += afterMs;
            resolve(button);
            return turn();
          };
        }),
      voided: (_question, why) => user.voided.push(why),
    };
    const queue = new QuestionQueue(presenter, { now: () => user.now }, waitMs);
    user.ask = (wish, { signal = new AbortController().signal, id = 'a', ...more } = {}) =>
      queue.confirm({ wish, caller: { id }, ...more }, signal);
    return user;
  }

  it('asks again after a yes within a second, as from a double click on two questions', async () => {
    const user = queueOf();
    const answers = [user.ask('one'), user.ask('two')];
    await turn();
    await user.press('yes', readingMs);
    await user.press('yes', 150);
    await user.press('yes', readingMs - 1);
    await user.press('no', 0);
    assert.deepEqual(user.shown, ['one', 'two', 'two again', 'two again']);
    assert.deepEqual(await Promise.all(answers), ['yes', 'no']);
  });

  it('never shows a question whose call has ended, and tells of a yes that came too late', async () => {
    const user = queueOf();
    const controller = new AbortController();
    const answers = ['one', 'two'].map((wish) => user.ask(wish, controller));
    await turn();
    controller.abort();
    assert.deepEqual(await Promise.all([...answers, user.ask('three', controller)]), ['no', 'no', 'no']);
    await user.press('yes', readingMs);
    assert.deepEqual([user.shown, user.voided], [['one'], ['its call had ended']]);
  });

  it('takes silence for no answer, and a later "always" for nothing', async () => {
    const user = queueOf(1);
    assert.equal(await user.ask('one', { offerAlways: true }), 'unanswered');
    await user.press('always', readingMs);
    assert.equal(await user.ask('two', { offerAlways: true }), 'unanswered');
    assert.deepEqual(user.voided, ['two minutes had passed']);
  });

  it('stops asking after "always", for that agent and that kind of question alone', async () => {
    const user = queueOf();
    const first = [user.ask('one', { offerAlways: true }), user.ask('two', { offerAlways: true })];
    await turn();
    await user.press('always', 0);
    await user.press('always', readingMs);
    const others = [user.ask('kill'), user.ask('theirs', { offerAlways: true, id: 'b' })];
    await turn();
    await user.press('no', 0);
    await user.press('no', 0);
    assert.deepEqual(await Promise.all([...first, ...others]), ['yes', 'yes', 'no', 'no']);
    assert.deepEqual(user.shown, ['one', 'one again', 'kill', 'theirs']);
  });
});

describe("a question's buttons", () => {
  const question = { no: 'Deny', yes: 'Allow', offerAlways: true, caller: { agent: {} } };
  for (const [desktop, reachedByTab] of [
    ['windows', [1]],
    ['other', [-1]],
    ['unknown', [1, -1]],
  ]) {
    it(`are harmless under Enter, and under Tab and Enter, on ${desktop}`, () => {
      const buttons = buttonsFor(question, desktop);
      for (const at of [0, ...reachedByTab]) assert.doesNotMatch(buttons.at(at), /Allow/);
      assert.equal(buttons.filter((label) => label.startsWith('Allow')).length, 2);
    });
  }
});

describe("a question's text", () => {
  for (const [what, text, shown] of [
    ['a short command', 'ls -l\n  pwd', 'ls -l\n  pwd'],
    ['300 line breaks', `ls${'\n'.repeat(300)}rm x`, 'ls\n⟦300 line breaks⟧\nrm x'],
    ['line breaks among spaces', `ls${' \n'.repeat(300)}rm x`, 'ls\n⟦300 line breaks⟧\nrm x'],
    ['900 spaces', `ls${' '.repeat(900)}; rm x`, 'ls ⟦900 blanks⟧ ; rm x'],
    ['a change of direction', 'a\u202eb', 'a\\u202eb'],
    [
      'characters with no width or ink',
      'a\u200b\u3164\u2800\u{e0041}\r',
      'a\\u200b\\u3164\\u2800\\u{e0041}\\u000d',
    ],
    ['a forged mark of ours', 'ls ⟦end⟧', 'ls \\u27e6end\\u27e7'],
    ['other scripts', 'échο 日本語 🙂', 'échο 日本語 🙂'],
  ]) {
    it(`shows ${what}`, () => assert.equal(legible(text), shown));
  }

  it('keeps every visible character within 15 lines, or begins by saying that it is cut', () => {
    const piece = fc.tuple(
      awkwardText(['\n', '\t', '\r', '\u2028'], { maxLength: 4 }),
      fc.integer({ min: 1, max: 300 }),
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
        const shown = legible(`${pieces.map(([text, times]) => text.repeat(times)).join('')}LAST`);
        assert.ok(shown.split('\n').length < 15);
        assert.notEqual(shown.includes('LAST'), shown.startsWith('CUT: '));
        assert.ok([...shown].length <= 400 || /^(CUT|This text is long)/.test(shown));
      }),
    );
  });

  it('has no word that Windows would shorten', () => {
    assert.equal(withShortWords(`cat ${'🙂'.repeat(40)};rm x`), `cat ${'🙂'.repeat(40)}↩ ;rm x`);
  });

  it('keeps a name inside its quotes', () => {
    assert.equal(quoted('a"\n\u2003\u2003 wants to\u200b look'), `"a' wants to look"`);
  });

  it('tells terminals of one name apart', () => {
    assert.equal(tabLabel({ name: 'bash', pid: 7, rank: 1, namesakes: 1 }), '"bash"');
    assert.match(
      tabLabel({ name: 'bash', pid: 7, rank: 2, namesakes: 3 }),
      /^"bash" \(number 2 of 3 .*process ID 7\)$/,
    );
  });
});
