import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { LineTransport } from '../../src/bridge/transport';
import { Turns } from '../../src/bridge/turns';
import { toLine } from '../../src/wire/lines';
import { waitFor } from '../support/scratch';

describe('turns', () => {
  it('let other work in between callers once a slice is used up, and keep their order', async () => {
    const [turns, order] = [new Turns(), []];
    assert.equal(turns.take(), undefined);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    const calls = ['a', 'b'].map((name) => turns.take().then(() => order.push(name)));
    setImmediate(() => order.push('other'));
    await Promise.all(calls);
    assert.deepEqual(order, ['a', 'other', 'b']);
  });

  it('hold a call back, and never run one that is cancelled meanwhile', async () => {
    const [input, heard] = [new PassThrough(), []];
    let begin;
    const turn = new Promise((resolve) => (begin = resolve));
    const transport = new LineTransport(input, new PassThrough(), {
      strict: true,
      peerIsAlive: () => true,
      turn: () => turn,
    });
    transport.onmessage = ({ id, method }) => heard.push(id ?? method);
    await transport.start();
    for (const message of [
      { id: 1, method: 'tools/call' },
      { id: 2, method: 'tools/call' },
      { method: 'notifications/cancelled', params: { requestId: 1 } },
    ])
      input.write(toLine({ jsonrpc: '2.0', ...message }));
    await waitFor('the cancel', () => heard.length);
    begin();
    await turn;
    assert.deepEqual(heard, ['notifications/cancelled', 2]);
  });
});
