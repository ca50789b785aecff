import assert from 'node:assert/strict';
import { uncheckedOption } from '../../src/agents/unchecked';
import { verdictOn } from '../../src/tools/window/key-rules';

describe('keys for another agent', () => {
  const inputs = [
    { text: 'hello', key: 'Enter' },
    { key: 'Enter' },
    { key: 'Escape' },
    { key: 'C-y' },
    { text: '!rm x', key: 'Enter' },
    { text: '1' },
  ];
  for (const [state, mayHoldDraft, verdicts] of [
    ['idle', false, 'send send send ask ask send'],
    ['idle', true, 'ask ask ask ask ask ask'],
    ['working', false, 'queue ask send ask queue ask'],
    ['suspended', false, 'queue ask ask ask queue ask'],
    ['asking', false, 'ask ask ask ask ask ask'],
    ['unknown', false, 'ask ask ask ask ask ask'],
    ['hidden', false, 'ask ask ask ask ask ask'],
    ['exited', false, 'refuse send send send refuse refuse'],
  ]) {
    it(`are judged for one that is ${state}${mayHoldDraft ? ' and may hold a draft' : ''}`, () =>
      assert.equal(
        inputs.map((input) => verdictOn({ state, mayHoldDraft }, input, true).is).join(' '),
        verdicts,
      ));
  }

  it("are never queued by tmux's tools, nor hidden in their text", () => {
    const verdict = (state, input) => verdictOn({ state, mayHoldDraft: false }, input, false).is;
    assert.deepEqual([verdict('working', inputs[0]), verdict('idle', { text: 'a\x19' })], ['ask', 'ask']);
  });
});

describe("an agent's arguments", () => {
  const found = (...always) => uncheckedOption({ launch: { args: { always, prompt: ['{prompt}'] } } });

  it('are known to turn its checks off in each way that they can be written', () => {
    for (const args of [
      ['--yolo=true'],
      ['-y'],
      ['--approval-mode', 'yolo'],
      ['--permission-mode=bypassPermissions'],
      ['-c', 'approval_policy="never"'],
      ['--settings', '{"permissions":{"defaultMode":"bypassPermissions"}}'],
      ['-c', 'exec codex -a never "$@"'],
      ['--ask-for-approval', 'never'],
      ['-c', 'codex -a never resume --last'],
      ['-c', 'exec claude --dangerously-skip-permissions "$@"'],
    ])
      assert.ok(found(...args), args.join(' '));
    assert.equal(
      found('--model', 'opus', '--style', 'nevertheless', '--rule', 'Never push to main'),
      undefined,
    );
  });
});
