import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { CallScheduler } from '../../src/bridge/call-scheduler';
import { LineTransport } from '../../src/bridge/transport';
import { toLine } from '../../src/wire/lines';
import { waitFor } from '../support/scratch';

describe('the call scheduler', () => {
  it('lets other work in between callers once a slice is used up, and keeps their order', async () => {
    const turns = new CallScheduler();
    const order = [];
    assert.equal(turns.take(), undefined);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    const calls = ['a', 'b'].map((name) => turns.take().then(() => order.push(name)));
    setImmediate(() => order.push('other'));
    await Promise.all(calls);
    assert.deepEqual(order, ['a', 'other', 'b']);
  });

  it('holds a call back, and never runs one that is cancelled meanwhile', async () => {
    const input = new PassThrough();
    const heard = [];
    let begin;
    const turn = new Promise((resolve) => {
      begin = resolve;
    });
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
