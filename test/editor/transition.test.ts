import assert from 'node:assert/strict';
import { transition } from '../../src/editor/agents/transition';

describe('a signal from an agent', () => {
  const recall = (id) => (id === 'old' ? { title: 'Earlier', titledBy: 'user' } : undefined);
  const [working, waiting, titled] = [
    { state: 'working' },
    { state: 'needs_you', message: 'Asks' },
    { title: 'Mine', conversation: 'a' },
  ];

  for (const [name, row, signal, expected] of [
    ['alerts when work ends', working, { state: 'done' }, { state: 'done', alert: 'done' }],
    [
      'does not alert when it is quiet',
      working,
      { state: 'done', quiet: true },
      { state: 'done', alert: undefined },
    ],
    ['does not alert at the end of a start-up', {}, { state: 'done' }, { state: 'done', alert: undefined }],
    [
      'alerts when the user is needed',
      working,
      { state: 'needs_you', message: 'a\nb' },
      { alert: 'needs_you', message: 'a b' },
    ],
    [
      'alerts only once for one question',
      waiting,
      { state: 'needs_you' },
      { alert: undefined, message: 'Asks' },
    ],
    ['drops the question once it is answered', waiting, working, { state: 'working', message: undefined }],
    [
      'is not believed idle while a prompt is on its way',
      { expectUntil: 200 },
      { state: 'done' },
      { state: 'unknown', repeatAt: undefined },
    ],
    [
      'is asked for again if work ends that early',
      { ...working, expectUntil: 200 },
      { state: 'done' },
      { state: 'working', repeatAt: 200, alert: undefined },
    ],
    [
      'titles a row by its first prompt',
      { unread: true },
      { prompt: 'a b c d e f g' },
      { title: 'a b c d e f', titledBy: 'prompt', unread: undefined },
    ],
    [
      'leaves a title alone at a later prompt',
      titled,
      { prompt: 'more', conversation: 'a' },
      { title: 'Mine' },
    ],
    [
      'starts a new conversation afresh',
      titled,
      { conversation: 'b' },
      { title: undefined, conversation: 'b' },
    ],
    [
      'gives a resumed one its title back',
      titled,
      { conversation: 'old' },
      { title: 'Earlier', titledBy: 'user' },
    ],
    [
      'cannot give an id that would pass for a flag',
      titled,
      { conversation: '--yolo' },
      { conversation: 'a' },
    ],
    ['does not revive an agent that has exited', { state: 'exited' }, working, { state: 'exited' }],
  ]) {
    it(name, () => {
      const before = { state: 'unknown', ...row };
      const { change, ...effects } = transition(before, signal, recall(signal.conversation), 100);
      const after = { ...before, ...change, ...effects };
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, after[key]])), expected);
    });
  }
});
