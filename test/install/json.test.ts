import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { hasAddition, withAddition, withoutAddition } from '../../src/install/set-up/json';
import { awkwardText } from '../support/scratch';

describe('an edit of a JSON file', () => {
  const read = (text) => parse(text.replace('\ufeff', ''), [], { allowTrailingComma: true }) ?? {};

  it("adds one value, keeps the user's comments and habits, and can be taken back", () => {
    const hooks = fc.constantFrom(
      '',
      '"hooks": {},\n',
      '"hooks": { "Other": [1] },\n',
      '"hooks": {\n"Stop": [] // none yet\n},\n',
      '"hooks": {\n// 日本語\n"Stop": [{ "mine": true }]\n},\n',
      '"hooks": { "Stop": [1, 2,], },\n',
      '"hooks": { "Stop": [\n1 // one\n] },\n',
    );
    const habits = fc.record({
      crlf: fc.boolean(),
      bom: fc.boolean(),
      indent: fc.constantFrom('', '  ', '\t'),
      last: fc.constantFrom('"z": "a//b"', '"z": 1,', '"z": 1 // last'),
    });
    fc.assert(
      fc.property(hooks, habits, awkwardText(), (own, { crlf, bom, indent, last }, command) => {
        const lines = `/* mine */\n${own}${last}`.split('\n').map((line) => indent + line);
        const text = (bom ? '\ufeff' : '') + ['{', ...lines, '}', ''].join(crlf ? '\r\n' : '\n');
        const addition = { path: ['hooks', 'Stop'], value: { command }, inList: true };
        const { text: edited, existing } = withAddition(text, addition);
        const before = read(text);
        const Stop = [...(before.hooks?.Stop ?? []), { command }];
        assert.deepEqual(read(edited), { ...before, hooks: { ...before.hooks, Stop } });
        assert.deepEqual([hasAddition(text, addition), hasAddition(edited, addition)], [false, true]);
        const undone = withoutAddition(edited, addition, existing);
        assert.deepEqual(read(undone), before);
        for (const result of [edited, undone]) {
          for (const comment of text.match(/\/\* mine \*\/|\/\/ [^\r\n]*/g))
            assert.ok(result.includes(comment));
          assert.equal(result.startsWith('\ufeff'), bom);
          assert.doesNotMatch(result, crlf ? /(?<!\r)\n/ : /\r/);
        }
      }),
    );
  });

  it('leaves a value that the user has changed since', () => {
    const addition = { path: ['servers', 'termspan'], value: { command: 'ours' } };
    assert.equal(withoutAddition('{"servers":{"termspan":{"command":"mine"}}}', addition, 0), undefined);
  });

  for (const [text, why] of [
    ['{\n"a": }', /not JSON/],
    ['[]', /not a JSON object/],
    ['{"hooks": 1}', /./],
  ]) {
    it(`refuses ${JSON.stringify(text)}`, () =>
      assert.throws(() => withAddition(text, { path: ['hooks', 'Stop'], value: 1, inList: true }), why));
  }
});
