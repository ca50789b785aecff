import assert from 'node:assert/strict';
import { progressOf } from '../../src/bridge/progress';
import { afterTest, cleansUp, waitFor } from '../support/scratch';

describe("a wait's progress", () => {
  cleansUp();

  function begin({ progressToken, total = 30, signal = new AbortController().signal }) {
    const sent = [];
    const notify = async ({ params }) => sent.push(params);
    const progress = progressOf({ mcpReq: { _meta: { progressToken }, signal, notify } });
    afterTest(progress.end);
    progress.begin(total);
    return { sent, end: progress.end };
  }

  it('grows, and goes only to a client that has asked, while its call waits', async () => {
    const unasked = begin({});
    const cancelled = begin({ progressToken: 1, signal: AbortSignal.abort() });
    const overdue = begin({ progressToken: 2, total: 0.5 });
    const ended = begin({ progressToken: 3 });
    ended.end();
    const { sent } = begin({ progressToken: 0 });
    const [first, second] = await waitFor('two reports', () => sent.length >= 2 && sent);
    assert.deepEqual([first.progressToken, first.total], [0, 30]);
    assert.ok(second.progress > first.progress);
    assert.match(first.message, /^Waited \d+ of 30 seconds$/);
    assert.deepEqual(
      [unasked, cancelled, overdue, ended].flatMap((one) => one.sent),
      [],
    );
  });
});
