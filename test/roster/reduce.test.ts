import assert from 'node:assert/strict';
import fc from 'fast-check';
import { cardsOf, inOrderOfNeed } from '../../src/roster/card';
import { headAndTail } from '../../src/base/text';
import { fromStored, toStored } from '../../src/roster/stored-row';
import {
  durationOf,
  foremost,
  looks,
  failureReasonOf,
  requestOf,
  waitingSince,
} from '../../src/roster/summary';
import { Follower } from '../support/follower';
import { awkwardText } from '../support/scratch';

/** Plays steps 10 ms apart. A number lets that much time pass, and a list is one batch of reports. */
function play(...steps) {
  const follower = new Follower({ id: 'agent', title: 'Agent' }, { at: 1_000 }, undefined);
  for (const step of [...steps, 300]) {
    follower.advanceTo(follower.now + (typeof step === 'number' ? step : 10));
    if (step === 'reload') follower.reload([]);
    else if (step.type) follower.dispatch(step);
    else if (typeof step === 'object')
      follower.report([step].flat().map((report) => ({ at: follower.now, ...report })));
  }
  const { record, alerts } = follower;
  return {
    ...record,
    alerts,
    request: requestOf(record),
    reason: failureReasonOf(record),
    id: record.conversation?.id,
  };
}

const from =
  (source) =>
  (turn, more = {}) => ({ source, turn, ...more });
const [hook, transcript, sequence, plugin] = ['hook', 'transcript', 'sequence', 'status'].map(from);
const status = (activity) => ({ source: 'status', activity });
const title = (activity) => ({ source: 'title', activity });
const named = (text, chosen) => ({ source: 'status', name: { text, chosen } });
const rename = (text, by) => ({ type: 'renamed', title: text, by });
const titled = [hook('none', { conversation: 'a' }), rename('Mine', 'agent')];
const recalled = (by) => ({ type: 'recalled', conversation: 'a', title: 'Stored', by });

describe("an agent's record", () => {
  for (const [name, steps, expected] of [
    ['is unknown until a source has spoken', [], { phase: 'unknown' }],
    [
      'works on while its status is busy, as for a subagent',
      [status('busy'), transcript('finished'), 5_000],
      { phase: 'working', alerts: [] },
    ],
    [
      'passes over a blink of idle before a background task reports',
      [hook('running'), status('busy'), status('idle'), 90, status('busy')],
      { phase: 'working', alerts: [] },
    ],
    [
      'keeps its outcome through a blink of busy, as at /rename',
      [hook('finished'), 3_000, status('busy'), status('idle')],
      { phase: 'finished', alerts: ['done'] },
    ],
    [
      'waits for a failure that follows idle',
      [hook('running'), status('idle'), 800, hook('failed', { text: 'No' })],
      { phase: 'failed', reason: 'No', alerts: ['failed'] },
    ],
    [
      'is interrupted if none follows',
      [hook('running'), status('idle'), 1_000],
      { phase: 'interrupted', alerts: [] },
    ],
    [
      'has only stopped where a title is its one source',
      [title('busy'), title('idle'), 1_000],
      { phase: 'stopped', alerts: ['done'] },
    ],
    [
      'gives no alert for a request that is answered at once',
      [plugin('asking'), plugin('running')],
      { alerts: [] },
    ],
    [
      'alerts for each of two quick turns',
      [hook('running'), hook('finished'), 300, hook('running'), hook('finished')],
      { alerts: ['done', 'done'] },
    ],
    [
      'alerts for a second request that came during a reload',
      [hook('asking'), 5_000, 'reload', hook('asking')],
      { alerts: ['needs_you', 'needs_you'] },
    ],
    [
      'alerts for a second request soon after the first was answered',
      [hook('asking', { text: 'a' }), 500, transcript('running'), 500, hook('asking', { text: 'b' })],
      { alerts: ['needs_you', 'needs_you'] },
    ],
    ['waits for the hook that names a request', [hook('running'), status('waiting'), 900], { alerts: [] }],
    ['but not for long', [hook('running'), status('waiting'), 1_300], { alerts: ['needs_you'] }],
    [
      'alerts once for an ending that a sequence tells seconds late',
      [sequence('running'), transcript('finished'), 2_500, sequence('finished')],
      { alerts: ['done'] },
    ],
    [
      'has failed although a hook then says finished',
      [hook('running'), transcript('failed'), hook('finished', { text: 'I will look' })],
      { phase: 'failed', answer: undefined, alerts: ['failed'] },
    ],
    [
      'also if the failure is read after that hook',
      [hook('running'), hook('finished'), transcript('failed', { at: 1_015 })],
      { phase: 'failed', alerts: ['failed'] },
    ],
    [
      'but has finished if that was a further turn',
      [transcript('failed'), hook('running'), hook('finished'), transcript('failed', { at: 1_010 })],
      { phase: 'finished' },
    ],
    [
      'finishes behind an open menu',
      [hook('running'), status('busy'), status('inMenu'), hook('finished')],
      { phase: 'finished', alerts: ['done'] },
    ],
    [
      'stays interrupted behind one',
      [hook('running'), status('idle'), 1_000, status('inMenu')],
      { phase: 'interrupted' },
    ],
    [
      'keeps a request while another tool of its batch ends',
      [hook('asking', { text: 'a\nb' }), status('waiting'), transcript('running')],
      { request: 'a b' },
    ],
    [
      'names no earlier request for a new one',
      [hook('asking', { text: 'Old' }), transcript('running'), status('waiting')],
      { request: 'Waits for your answer' },
    ],
    ['is unknown while nothing tells whether a call waits', [transcript('calling')], { phase: 'unknown' }],
    [
      'works on after a title has stopped asking',
      [transcript('calling'), title('waiting'), title('answered')],
      { phase: 'working' },
    ],
    [
      'follows its transcript while its sequences are held back',
      [sequence('finished'), transcript('running'), transcript('calling')],
      { phase: 'working' },
    ],
    [
      'alerts once when they come at last',
      [
        sequence('none'),
        transcript('running'),
        transcript('finished'),
        500,
        [sequence('running'), sequence('finished')],
      ],
      { alerts: ['done'] },
    ],
    [
      'leaves it to its sequence whether a hook has led to a prompt',
      [sequence('running'), hook('asking')],
      { phase: 'working' },
    ],
    [
      'is unknown after a reload if its sequence was its one source',
      [sequence('asking'), 'reload'],
      { phase: 'unknown' },
    ],
    [
      'still needs the user after a reload while that call is pending',
      [transcript('calling'), sequence('asking'), 300, 'reload'],
      { phase: 'needs_you', alerts: ['needs_you'] },
    ],
    [
      'is ready after resuming, whatever the history ends with',
      [transcript('failed', { at: 5 })],
      { phase: 'ready', alerts: [] },
    ],
    [
      'takes reports again after the clock has been set back',
      [hook('running', { at: 1e9 }), hook('finished')],
      { phase: 'finished' },
    ],
    [
      'is not revived after it has exited',
      [{ type: 'exited' }, hook('running'), { type: 'continued' }, { type: 'suspended' }],
      { phase: 'exited' },
    ],
    [
      'has its phase back after a suspension',
      [hook('asking'), { type: 'suspended' }, { type: 'continued' }],
      { phase: 'needs_you' },
    ],
    [
      'expects a turn until one begins',
      [{ type: 'prompted', waitMs: 9_000 }, hook('none'), status('idle')],
      { expected: { at: 1_010, until: 10_010 } },
    ],
    [
      'expects none once a whole turn has passed',
      [{ type: 'prompted', waitMs: 9_000 }, hook('finished')],
      { expected: undefined },
    ],
    ['expects none after its time', [{ type: 'prompted', waitMs: 100 }], { expected: undefined }],
    [
      'is titled by its first prompt',
      [{ type: 'missed' }, hook('running', { prompt: 'a b c d e f g' })],
      { title: 'a b c d e f', titledBy: 'prompt', unread: undefined },
    ],
    [
      'is not titled by a long context before the prompt',
      [
        hook('running', {
          prompt: headAndTail(`<hook_context>${'x '.repeat(1e5)}</hook_context> Fix it`, 32_768),
        }),
      ],
      { title: 'Fix it' },
    ],
    [
      'keeps a call that is newer than a prompt read late',
      [{ type: 'called', message: 'Come' }, transcript('running', { prompt: 'p', at: 1_005 })],
      { message: 'Come', unread: true },
    ],
    [
      'starts a new conversation afresh',
      [...titled, hook('finished', { text: 'A' }), hook('none', { conversation: 'b' })],
      { title: undefined, id: 'b', phase: 'ready', answer: undefined },
    ],
    [
      'ignores a late report of the last conversation',
      [...titled, hook('failed', { conversation: 'b', at: 1_001 })],
      { title: 'Mine', id: 'a', phase: 'ready' },
    ],
    [
      'takes no id that would pass for a flag',
      [...titled, hook('none', { conversation: '--yolo' })],
      { id: 'a' },
    ],
    ["keeps this run's title over a stored one", [...titled, recalled('agent')], { title: 'Mine' }],
    [
      "takes a stored title that is the user's",
      [...titled, recalled('user')],
      { title: 'Stored', titledBy: 'user' },
    ],
    [
      'takes the name that the user gave the conversation, for good',
      [...titled, named('Given', true), rename('Other', 'agent')],
      { title: 'Given' },
    ],
    [
      "does not take that name again over the user's later one",
      [named('Given', true), rename('Later', 'user'), named('Given', true)],
      { title: 'Later' },
    ],
    [
      'keeps its title beside a name that the agent made up',
      [...titled, named('Made up', false)],
      { title: 'Mine', conversationName: 'Made up' },
    ],
    [
      'is not connected if it has not connected in time',
      [{ type: 'started', identity: { connectBy: 1_200 } }],
      { connected: false },
    ],
    [
      'keeps what the user has set through a reload',
      [{ type: 'muted', muted: true }, { type: 'held', waiting: [1], isNews: true }, 'reload'],
      { muted: true, waiting: [1], unread: true },
    ],
  ]) {
    it(name, () => {
      const result = play(...steps);
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, result[key]])), expected);
    });
  }

  it('keeps its last eight changes, each with its source and its rule', () => {
    const { changes } = play(
      ...Array(5)
        .fill([hook('running'), transcript('interrupted')])
        .flat(),
    );
    assert.deepEqual(
      [changes.length, changes.at(-1).source, changes.at(-1).rule],
      [8, 'transcript', 'the turn was interrupted or refused'],
    );
  });

  it('keeps a whole answer up to 32 KB, and then its head and its tail', () => {
    fc.assert(
      fc.property(awkwardText([], { minLength: 1 }), fc.nat(9_000), (piece, times) => {
        const text = piece.repeat(times + 1);
        const { answer } = play(hook('finished', { text }));
        const [head, tail = ''] = answer.split('\n\n[The middle is left out.]\n\n');
        assert.ok(Buffer.byteLength(answer) <= 32_768 && text.startsWith(head) && text.endsWith(tail));
        assert.equal(answer === text, Buffer.byteLength(text) <= 32_768);
      }),
    );
  });
});

describe('who needs the user', () => {
  it('is those that ask, call or have failed unseen, the longest first, and then unread news', () => {
    const records = {
      news: play(hook('finished'), { type: 'missed' }),
      failed: play(900, hook('failed'), { type: 'missed' }),
      seen: play(hook('failed'), { type: 'missed' }, { type: 'seen' }),
      asking: play(500, hook('asking'), { type: 'seen' }),
      calling: play({ type: 'called', message: 'Come' }),
    };
    const nameOf = (record) => Object.keys(records).find((name) => records[name] === record);
    const keyed = Object.entries(records).map(([key, record]) => ({ ...record, key }));
    const cards = cardsOf(
      keyed,
      () => undefined,
      () => undefined,
    );
    assert.deepEqual(
      inOrderOfNeed(cards).map(({ key }) => key),
      ['calling', 'asking', 'failed', 'news'],
    );
    assert.deepEqual(
      [nameOf(foremost(Object.values(records))), waitingSince(records.news)],
      ['asking', undefined],
    );
  });

  it('is not one that has failed, for the state of a tab where another works', () =>
    assert.equal(foremost([play(hook('failed')), play(hook('running'))]).phase, 'working'));

  it('is told in minutes, hours or days', () =>
    assert.deepEqual([59e3, 6e4, 36e5, 1728e5].map(durationOf), [undefined, '1m', '1h', '2d']));
});

describe('a row that release 0.1.0 has written', () => {
  const { rest, ...row } = toStored(play(hook('running', { conversation: 'a' })));
  for (const [state, phase] of [
    ['working', 'working'],
    ['done', 'stopped'],
    ['exited', 'exited'],
    ['unknown', 'unknown'],
  ]) {
    it(`is ${phase} for ${state}, also over what this release had written there, and gives no alert`, () => {
      const follower = new Follower({}, { at: 9_000 }, undefined);
      follower.record = fromStored({ ...row, state, since: 5_000, rest });
      follower.reload([]);
      assert.deepEqual([follower.record.phase, looks[phase].state, follower.alerts], [phase, state, []]);
    });
  }
});
