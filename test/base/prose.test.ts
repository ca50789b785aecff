import assert from 'node:assert/strict';
import fc from 'fast-check';
import { counted, withoutMarkdown, wrapped } from '../../src/base/prose';

describe("an agent's words in a row", () => {
  for (const [markdown, plain] of [
    ['## Done\n\n**All** `tests` pass', 'Done\n\nAll tests pass'],
    ['See [the log](https://example.com/x) and ![a](b.png)', 'See the log and a'],
    ['```ts\nlet a_b_c = 2 * 3 * 4;\n```', '\nlet a_b_c = 2 * 3 * 4;\n'],
    ['src/**/*.ts and test/**/x, 2**3**4', 'src/**/*.ts and test/**/x, 2**3**4'],
  ])
    it(`read ${JSON.stringify(plain)}`, () => assert.equal(withoutMarkdown(markdown), plain));

  it('are broken at spaces, and inside a word only where it is too long', () =>
    assert.deepEqual(wrapped('rm -rf\nbuild && abcdefghijklmnop', 12, 9), [
      'rm -rf build',
      '&& abcdefghi',
      'jklmnop',
    ]));

  it('lose no character to wrapping, unless the last line says so', () =>
    fc.assert(
      fc.property(
        fc.string({ unit: fc.constantFrom('a', ' ', '\n', '日', '😀'), maxLength: 200, size: 'max' }),
        fc.integer({ min: 1, max: 5 }),
        (text, maxLines) => {
          const lines = wrapped(text, 10, maxLines);
          assert.ok(lines.length <= maxLines && lines.slice(0, -1).every((line) => [...line].length <= 10));
          const [kept, all] = [lines.join(''), text].map((one) => one.replace(/\s/g, ''));
          assert.ok(kept.endsWith('…') ? all.startsWith(kept.slice(0, -1)) : kept === all);
        },
      ),
    ));

  it('are counted', () =>
    assert.deepEqual([counted(1, 'agent'), counted(2, 'agent')], ['1 agent', '2 agents']));
});
