import assert from 'node:assert/strict';
import fc from 'fast-check';
import { NewOutput } from '../../src/tmux/new-output';
import '../support/scratch';

/** A pane that shows this text, with the cursor at its end. */
const pane = (text) => ({
  lines: text
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd()),
  height: 30,
  isAtLineStart: text.endsWith('\n'),
});

/** What is new in each look, after this was typed so long before the first. */
function newIn(typed, [first, ...later], age = 0) {
  const typing = { text: typed, at: 0 };
  const output = new NewOutput(pane(first), false, typing, age);
  return later.flatMap((text) => output.take(pane(text), typing));
}

describe('new output', () => {
  for (const [what, looks, expected, age] of [
    ['not an echo that comes late', ['$ ', '$ go on\nok'], ['ok']],
    ['not the echo of a repeated command', ['$ go on\n$ ', '$ go on\n$ go on\nok'], ['ok']],
    ['not the rest of an echo', ['$ go', '$ go on\n'], []],
    ['a later line that ends like the command', ['$ ', '$ go on\nFAILED: go on'], ['FAILED: go on']],
    ['the command itself, printed again', ['$ go on\n', '$ go on\ngo on'], ['go on']],
    ['a line that the command finishes', ['$ go on\nFAILED: ', '$ go on\nFAILED: go on'], ['FAILED: go on']],
    ['the same, long after the typing', ['FAILED: ', 'FAILED: go on'], ['FAILED: go on'], 5_000],
    ['a line that tmux joins to the command', ['$ go on\n', '$ go onn4', '$ go onn42'], ['n4', 'n42']],
    ['a line that tmux joins to a late echo', ['$ ', '$ go onn42'], ['n42']],
  ]) {
    it(`is ${what}`, () => assert.deepEqual(newIn('go on', looks, age), expected));
  }

  it('has every line that a command prints, whenever the pane is looked at', () => {
    const line = fc.constantFrom('go on', 'FAILED: go on', '$ go on', '$', 'x');
    fc.assert(
      fc.property(
        fc.array(line, { maxLength: 6 }),
        fc.infiniteStream(fc.boolean()),
        fc.boolean(),
        (printed, looksAt, isLate) => {
          const states = printed.map((_, at) => ['$ go on', ...printed.slice(0, at + 1), ''].join('\n'));
          const looks = ['$ go on\n', ...states].filter(
            (_, at) => at === states.length || looksAt.next().value,
          );
          assert.deepEqual(newIn('go on', [isLate ? '$ ' : '$ go on\n', ...looks]), printed);
        },
      ),
    );
  });
});
