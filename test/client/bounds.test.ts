import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { mock } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { boundedFetch, eachEvent } from '../../src/client/session/bounded-fetch';
import { withDeadline } from '../../src/client/deadline';
import { Gate } from '../../src/client/session/gate';
import { serverLimits } from '../../src/client/server-limits';
import { Failure } from '../../src/base/failure';
import { afterTest, cleansUp } from '../support/scratch';

describe("a command's deadline", () => {
  let outcome, channel, answer;
  const pass = async (ms) => {
    await nextTurn();
    mock.timers.tick(ms);
    await nextTurn();
    return outcome;
  };
  beforeEach(() => {
    mock.timers.enable({ apis: ['setTimeout'] });
    outcome = 'running';
    const user = {
      signal: new AbortController().signal,
      progress() {},
      authorize() {},
      ask: () =>
        new Promise((resolve) => {
          answer = resolve;
        }),
    };
    const neverEnds = (watched) =>
      new Promise(() => {
        channel = watched;
      });
    withDeadline(60_000, new Failure(1, 'late'), user, neverEnds).catch(({ message }) => {
      outcome = message;
    });
  });
  afterEach(() => mock.timers.reset());

  it('passes although the work never heeds its signal', async () => {
    assert.deepEqual([await pass(59_999), await pass(1), channel.signal.aborted], ['running', 'late', true]);
  });

  it('is put off by progress, for a day at most', async () => {
    for (let passed = 50_000; passed < serverLimits.commandMs; passed += 50_000) {
      assert.equal(await pass(50_000), 'running');
      channel.progress({ progress: passed });
    }
    assert.match(await pass(50_000), /24 hours/);
  });

  it('waits for the user to answer a question', async () => {
    channel.ask('server', {});
    assert.equal(await pass(600_000), 'running');
    answer({ action: 'decline' });
    assert.deepEqual([await pass(59_999), await pass(1)], ['running', 'late']);
  });

  it('waits for the user to log in', async () => {
    channel.authorize('https://example.com');
    assert.deepEqual([await pass(serverLimits.loginMs), await pass(60_000)], ['running', 'late']);
  });
});

describe('the gate', () => {
  const gated = (clock?) => {
    const delivered = [];
    const endings = [];
    const transport = { onmessage: (message) => delivered.push(message), send: async () => undefined };
    new Gate(transport, (why) => endings.push(why), clock).install();
    return { transport, delivered, endings };
  };
  const nested = (depth) => (depth > 1 ? { a: nested(depth - 1) } : {});

  for (const [depth, id, accepted] of [
    [256, 1, true],
    [257, 1, false],
    [257, '1', false],
  ]) {
    it(`${accepted ? 'takes' : 'refuses'} an answer to ${JSON.stringify(id)} nested ${depth} deep`, async () => {
      const { transport, delivered } = gated();
      await transport.send({ id: 1, method: 'tools/call' });
      transport.onmessage({ id, result: nested(depth - 1) });
      assert.deepEqual(
        delivered.map((message) => 'result' in message),
        [accepted],
      );
    });
  }

  it('counts the pages of each list afresh', async () => {
    const { transport, delivered } = gated();
    for (const pages of [serverLimits.listPages, serverLimits.listPages + 1]) {
      for (let id = 0; id < pages; id++) {
        await transport.send({ id, method: 'tasks/list', params: { cursor: id > 0 ? 'next' : undefined } });
        transport.onmessage({ id, result: {} });
      }
    }
    assert.equal(
      delivered.findIndex(({ error }) => error),
      2 * serverLimits.listPages,
    );
  });

  it("takes a server's requests at any rate under the limit", () => {
    let now = 0;
    const { transport, delivered, endings } = gated({ now: () => now });
    const ping = (times) =>
      Array.from({ length: times }, (_, id) => transport.onmessage({ id, method: 'ping' }));
    ping(1_000);
    now += 10_000;
    ping(1_000);
    assert.deepEqual(endings, []);
    ping(5);
    assert.deepEqual([delivered.length, endings.length], [2_000, 1]);
  });
});

describe('a bounded fetch', () => {
  cleansUp();

  it('measures each event of a stream, whatever its line ends and however it is cut', () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
    const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
    fc.assert(
      fc.property(sizes, lineEnd, fc.integer({ min: 1, max: 300 }), (lengths, end, step) => {
        // Each event has two lines.
        const bytes = Buffer.from(lengths.map((n) => `${'x'.repeat(n)}${end}`.repeat(2) + end).join(''));
        const meter = eachEvent();
        let largest = 0;
        for (let at = 0; at < bytes.length; at += step)
          largest = Math.max(largest, meter(bytes.subarray(at, at + step)));
        const lineEnds = largest - 2 * Math.max(...lengths);
        assert.ok(lineEnds >= 0 && lineEnds <= 6, `${lineEnds} bytes too many`);
      }),
    );
  });

  it('takes an answer whose status text is not ASCII', async () => {
    const server = createServer((_request, response) =>
      response.writeHead(200, 'Réussi').end(Buffer.from('ok')),
    );
    afterTest(() => {
      server.close();
      server.closeAllConnections();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const response = await boundedFetch(assert.fail)(`http://127.0.0.1:${server.address().port}/`);
    assert.deepEqual([response.status, await response.text()], [200, 'ok']);
  });

  it("gives up on an OAuth server's answer that never ends", async () => {
    const server = createServer((_request, response) => response.write('{')).listen(0, '127.0.0.1');
    afterTest(() => {
      server.close();
      server.closeAllConnections();
    });
    await once(server, 'listening');
    const answer = boundedFetch(assert.fail, 50)(`http://127.0.0.1:${server.address().port}/token`);
    await assert.rejects(
      answer.then((response) => response.json()),
      { name: 'TimeoutError' },
    );
  });
});
