import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseBoolean, plainLine, printable, spelledOut } from '../../src/base/text';
import { awkwardText } from '../support/scratch';

describe('text from elsewhere', () => {
  const hostile = awkwardText(['\x1b', '\x07', '\x9b', '\u202e', '\n', '\t', '\r', '\x1b]0;', '\x1b[2J']);
  const steering = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]/;

  it('cannot steer a terminal, however it is shown', () => {
    fc.assert(
      fc.property(hostile, (text) => {
        for (const show of [plainLine, printable, spelledOut]) assert.doesNotMatch(show(text), steering);
        assert.doesNotMatch(plainLine(text), /[\n\t]/);
      }),
    );
  });

  it('keeps its words as one line, and all of its characters when it is spelled out', () => {
    assert.equal(plainLine(' a\r\nb\x07\u202ec '), 'a bc');
    assert.equal(spelledOut('a\nb\x07\u202ec'), 'a\nb\\u0007\\u202ec');
  });

  it('keeps its lines and tabs when it is printed, and loses whole sequences', () => {
    assert.equal(printable('a\t\x1b[31mb\x1b]0;title\x07\nc'), 'a\tb\nc');
  });
});

describe('a word for a switch', () => {
  for (const [words, value] of [
    [['1', 'true', 'Yes', ' ON '], true],
    [['0', 'False', 'no', 'off'], false],
    [['', '2', 'truely', 'not'], undefined],
  ]) {
    it(`is ${value} for ${JSON.stringify(words)}`, () =>
      assert.deepEqual(words.map(parseBoolean), [value, value, value, value]));
  }
});
