import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { LineSplitter, readOneLine } from '../../src/wire/lines';
import { idAtEdges, parseMessage } from '../../src/wire/messages';
import { awkwardText } from '../support/scratch';

describe('line framing', () => {
  it('gives the same lines however the bytes are cut, and skips only those over the limit', () => {
    const lines = fc.array(awkwardText([], { maxLength: 40 }).map((text) => JSON.stringify(text)));
    fc.assert(
      fc.property(lines, fc.integer({ min: 1, max: 50 }), (sent, step) => {
        const got = [];
        const splitter = new LineSplitter(30, {
          line: (line) => got.push(line),
          skipped: () => got.push(null),
        });
        const bytes = Buffer.from(sent.map((line) => `${line}\n`).join(''));
        for (let at = 0; at < bytes.length; at += step) splitter.push(bytes.subarray(at, at + step));
        assert.deepEqual(
          got,
          sent.map((line) => (Buffer.byteLength(line) > 30 ? null : line)),
        );
      }),
    );
  });

  it('takes one line and leaves the rest unread', async () => {
    const stream = new PassThrough().end('first\nsecond');
    assert.equal(await readOneLine(stream, 100, 1_000), 'first');
    assert.equal(String(stream.read()), 'second');
  });

  it('gives up on a line that is too long, too late or cut off', async () => {
    await assert.rejects(readOneLine(new PassThrough().end('x'.repeat(11)), 10, 1_000), /longer than 10/);
    await assert.rejects(readOneLine(new PassThrough(), 10, 5), /no answer/);
    await assert.rejects(readOneLine(new PassThrough().end('x'), 10, 1_000), /closed/);
  });

  it('answers any line with a message or a refusal', () => {
    const near = fc.record(
      { jsonrpc: fc.constant('2.0'), id: fc.jsonValue(), method: fc.jsonValue(), params: fc.jsonValue() },
      { requiredKeys: [] },
    );
    fc.assert(
      fc.property(
        fc.oneof(
          fc.string(),
          fc.json(),
          near.map((value) => JSON.stringify(value)),
        ),
        (line) => {
          const { message, refusal } = parseMessage(line);
          assert.ok(refusal ? refusal.error.message : message.jsonrpc === '2.0');
        },
      ),
    );
  });

  for (const [depth, accepted] of [
    [63, true],
    [64, true],
    [65, false],
    [640, false],
  ]) {
    it(`${accepted ? 'takes' : 'refuses'} a message nested ${depth} deep`, () => {
      const line = `{"jsonrpc":"2.0","method":"m","params":${'{"a":'.repeat(depth - 1)}1${'}'.repeat(depth)}`;
      assert.equal('message' in parseMessage(line), accepted);
    });
  }

  it("finds an oversize request's id at either edge, and never one of its arguments", () => {
    assert.equal(idAtEdges({ head: '{"jsonrpc":"2.0","id":7,"params":{', tail: 'x"}}' }), 7);
    assert.equal(idAtEdges({ head: '{"params":{"id":1,', tail: '"},"id":"b"}' }), 'b');
    assert.equal(idAtEdges({ head: '{"params":{"id":1,', tail: '"id":2}}' }), null);
  });
});
