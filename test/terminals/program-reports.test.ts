import assert from 'node:assert/strict';
import fc from 'fast-check';
import { reportReader } from '../../src/terminals/program-reports';
import { awkwardText } from '../support/scratch';

describe("a program's reports", () => {
  it('are each found once, wherever the stream is cut', () => {
    const ends = fc.constantFrom('\x07', '\x1b\\');
    fc.assert(
      fc.property(awkwardText(), awkwardText(), ends, fc.array(fc.nat(120)), (text, title, end, cuts) => {
        const stream = `${text}\x1b]0;${title}${end}\x1b[1m\x1b]633;C\x07\x1b]7501;state=blocked:msg=YQ==${end}${text}`;
        const chars = [...stream];
        const edges = [0, ...cuts.toSorted((a, b) => a - b), Infinity];
        const chunks = edges.slice(1).map((edge, at) => chars.slice(edges[at], edge).join(''));
        assert.deepEqual(chunks.flatMap(reportReader()), [
          { title },
          { status: { state: 'blocked', msg: 'YQ==' } },
        ]);
      }),
    );
  });

  it('are found at the start of a large chunk', () => {
    assert.equal(reportReader()(`\x1b]7501;state=working\x07${'x'.repeat(1e6)}`).length, 1);
  });
});
