import assert from 'node:assert/strict';
import fc from 'fast-check';
import { linesOf } from '../../src/tmux/history';
import { NewOutput } from '../../src/tmux/new-output';
import '../support/scratch';

/** A pane that shows this text, with the cursor at its end. */
const pane = (text, at) => ({
  at,
  width: 14,
  lines: linesOf(text.replace(/\r$/, '')),
  height: 30,
  isAtLineStart: /[\n\r]$/.test(text),
});

/** What is new in each look, after this was typed so long before the first. */
function newIn(typed, [first, ...later], age = 0) {
  const typing = { text: typed, at: 0 };
  const output = new NewOutput(pane(first, age), false, typing);
  return later.flatMap((text) => output.take(pane(text, age), typing));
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
    [
      'a line that tmux joins to the command',
      ['y-shell$ go on\n', 'y-shell$ go onn4', 'y-shell$ go onn42'],
      ['n4', 'n42'],
    ],
    ['a line that tmux joins to a late echo', ['y-shell$ ', 'y-shell$ go onn42'], ['n42']],
    ['an answer that begins like text with no echo', ['Sure? ', 'Sure? go on, then'], ['Sure? go on, then']],
    [
      'a line that is written over after a carriage return',
      ['Making\r', 'Making is done'],
      ['Making is done'],
    ],
    [
      'not what a shell that was starting shows behind its prompt',
      ['go on\n', 'go on\nhello\n$ go on\n$ go on'],
      ['hello', '$ go on'],
      5_000,
    ],
    ['not the first line of a shell that had shown nothing', ['', '$ go on\nok'], ['ok']],
    [
      'what a program makes of a line that it has read',
      ['go on\n', 'go on\nFAILED: go on'],
      ['FAILED: go on'],
    ],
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
