import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { sourceAt, valueAt, without, withValue } from '../../src/install/set-up/toml';
import { awkwardText } from '../support/scratch';

describe('an edit of a TOML file', () => {
  const key = ['tui', 'terminal_title'];

  for (const [what, before, after] of [
    ['an empty file', '', '[tui] # added by Termspan\nterminal_title = []\n'],
    ['no such table', '# mine\na = 1\n', '# mine\na = 1\n\n[tui] # added by Termspan\nterminal_title = []\n'],
    [
      'its table',
      '[tui] # t\nb=1 # why\n\n# next\n[x]\n',
      '[tui] # t\nb=1 # why\nterminal_title = []\n\n# next\n[x]\n',
    ],
    ['dotted keys', 'tui.b = 1\r\n[x]\r\n', 'tui.b = 1\r\ntui.terminal_title = []\r\n[x]\r\n'],
    ['an inline table', 'tui = { b = 1 } # c', 'tui = { b = 1, terminal_title = [] } # c'],
    ['the key', '["tui"]\nterminal_title = [\n "a", # one\n] # c\n', '["tui"]\nterminal_title = [] # c\n'],
  ]) {
    it(`changes nothing else in one with ${what}`, () => assert.equal(withValue(before, key, '[]'), after));
  }

  it('gives what another parser reads as the same data plus the key, and can be taken back to the byte', () => {
    const tui = fc.constantFrom(
      ['', ''],
      ['tui.animations = false # why\n', ''],
      ['tui = {}\n', ''],
      ['tui = { terminal_title = ["a"], b = 1 }\n', ''],
      ['tui = { a.b = 1 }\n', ''],
      ['', '[tui]\n'],
      ['', '  [ tui ] # 日本\n  theme = """\n[x]\n"""\n'],
      ['', "[tui]\nterminal_title = [ 'x' ] # mine\n"],
      ['', '[tui.model_availability_nux]\n"gpt-5.5" = 1\n'],
    );
    const filler = fc.subarray([
      '# a comment\n',
      '\n',
      '[[list]]\nn = 1\n',
      '[projects."/a b"]\nx = "#"\n\n',
    ]);
    const habits = fc.record({ crlf: fc.boolean(), bom: fc.boolean(), trimmed: fc.boolean() });
    fc.assert(
      fc.property(tui, filler, habits, awkwardText(), ([top, table], rest, { crlf, bom, trimmed }, value) => {
        let text = `model = "m"\n${top}${rest.slice(0, 2).join('')}${table}${rest.slice(2).join('')}`;
        if (trimmed) text = text.trimEnd();
        text = (bom ? '\ufeff' : '') + (crlf ? text.replaceAll('\n', '\r\n') : text);
        const read = (source) => JSON.parse(JSON.stringify(parse(source.replace('\ufeff', ''))));
        const edited = withValue(text, key, JSON.stringify([value]));
        assert.deepEqual(read(edited), {
          ...read(text),
          tui: { ...read(text).tui, terminal_title: [value] },
        });
        assert.deepEqual(valueAt(edited, key), [value]);
        const previous = sourceAt(text, key);
        assert.equal(previous === undefined ? without(edited, key) : withValue(edited, key, previous), text);
      }),
    );
  });

  it('removes a table with what has been added under it, and leaves its neighbours', () => {
    const text =
      '[s.a]\nx = 1\n\n[s.t]\nx = 1\n\n[s.t.tools.b]\ny = 2\n\n# mine\n[s.z]\nt = { x = 1, y = 2 }\n';
    assert.equal(without(text, ['s', 't']), '[s.a]\nx = 1\n\n# mine\n[s.z]\nt = { x = 1, y = 2 }\n');
    assert.match(without(text, ['s', 'z', 't', 'x']), /t = \{ y = 2 \}/);
  });

  it('refuses to break a file that gives the name to something else', () => {
    assert.throws(() => withValue('tui = true\n', key, '[]'));
  });
});
