import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { examine, verdictOf } from '../../src/cli/doctor';
import { bestClaim } from '../../src/wire/find-window';
import { runShim } from '../../src/shim/shim';
import { linuxProcesses } from '../../src/system/processes/linux';
import { systemProcesses } from '../../src/system/processes/system';
import { limits } from '../../src/wire/limits';
import { instructions } from '../../src/wire/protocol';
import { byHand, clientKinds, connectCli, connectClient, runCli, startCli } from '../support/clients';
import { fakeWindow, greet, selection } from '../support/fake-window';
import { afterTest, cleansUp, scratchFolder, waitFor } from '../support/scratch';

const identity = /cannot tell which terminal/;

describe('the shim', () => {
  cleansUp();
  let folder, env;
  beforeEach(() => {
    folder = scratchFolder();
    env = { TERMSPAN_RUNTIME_DIR: folder };
  });
  const handShim = (...args) => {
    const child = startCli(['mcp', ...args], env);
    return { ...byHand(child.stdout, child.stdin), child };
  };

  for (const kind of clientKinds) {
    describe(`with ${kind}`, () => {
      it('has no tools until a window claims it, and then announces them', async () => {
        const agent = await connectCli(['mcp'], env, { kind });
        assert.deepEqual(await agent.tools(), []);
        await agent.fails('set_session_title', { title: 'x' }, identity);
        await fakeWindow(folder);
        await waitFor('list_changed', agent.changes);
        assert.ok((await agent.tools()).includes('set_session_title'));
      });

      it('never replays a call over a reload, and runs the one that waited', async () => {
        const before = await fakeWindow(folder);
        const agent = await connectCli(['mcp'], env, { kind, title: 'Nice Name' });
        await agent.tools();
        before.gate = new Promise(() => undefined);
        const lost = agent.raw('set_session_title', { title: 'in flight' });
        await waitFor('the call to start', () => before.titles.length);
        before.service.stop();
        await assert.rejects(lost, /outcome is unknown/);
        const waiting = agent.call('set_session_title', { title: 'waited' });
        const after = await fakeWindow(folder, { holds: false });
        await greet(after.endpoint());
        after.holds = true;
        await waiting;
        assert.deepEqual([after.titles, after.caller.name], [['waited'], 'Nice Name']);
        const changes = agent.changes();
        after.service.listsChanged();
        await waitFor('list_changed on the restored subscription', () => agent.changes() > changes);
      });

      it('takes a call to the window that now holds the caller, once', async () => {
        const one = await fakeWindow(folder);
        const two = await fakeWindow(folder, { pid: process.ppid, name: 'two', holds: false });
        const agent = await connectCli(['mcp'], env, { kind });
        await agent.call('set_session_title', { title: 'a' });
        one.holds = false;
        two.holds = true;
        await agent.call('set_session_title', { title: 'b' });
        two.holds = false;
        await agent.fails('set_session_title', { title: 'c' }, identity);
        assert.deepEqual([one.titles, two.titles], [['a'], ['b']]);
      });
    });
  }

  it('answers the handshake alone exactly as a window does', async () => {
    const alone = await handShim().initialize();
    assert.equal(alone.result.instructions, instructions);
    assert.deepEqual(alone, await (await greet((await fakeWindow(folder)).endpoint())).initialize());
    assert.match(
      instructions.slice(0, 250),
      /set_session_title.*start or change a task.*notify_user when you need/,
    );
  });

  it('gives up on a window that does not come back', async () => {
    const window = await fakeWindow(folder);
    const input = new PassThrough();
    const output = new PassThrough();
    const ended = runShim({ input, output, folder, greeting: {}, reloadMs: 300, log: assert.fail });
    afterTest(() => {
      input.end();
      return ended;
    });
    const agent = await connectClient(output, input);
    await agent.tools();
    window.service.stop();
    assert.deepEqual(await agent.tools(), []);
    await agent.fails('notify_user', { message: 'x' }, identity);
  });

  it('lets the nearest claim win, then the latest, and a tie none', () => {
    const best = (...claims) =>
      bestClaim(claims.map(([distance, activity], at) => ({ at, claim: { distance, activity } })))?.at;
    assert.deepEqual([best([3, 9], [2, 1]), best([2, 1], [2, 5]), best([2, 1], [2, 1])], [1, 1, undefined]);
  });

  it('delivers pending answers after its input closes, and exits', async () => {
    const window = await fakeWindow(folder);
    const shim = handShim();
    await shim.initialize();
    let open;
    window.gate = new Promise((resolve) => {
      open = resolve;
    });
    const answer = shim.request(1, 'tools/call', { name: 'set_session_title', arguments: { title: 'last' } });
    shim.child.stdin.end();
    await waitFor('the call to start', () => window.titles.length);
    open();
    assert.equal((await answer).result.structuredContent.title, 'last');
    assert.equal((await shim.child.ended).status, 0);
  });

  it('answers bad input with errors, and goes on', async () => {
    const window = await fakeWindow(folder);
    const shim = handShim();
    await shim.initialize();
    shim.send('garbage');
    assert.equal((await shim.answer(null)).error.code, -32700);
    const huge = { name: 'notify_user', arguments: { message: 'x'.repeat(10 * limits.messageBytes) } };
    assert.match((await shim.request(1, 'tools/call', huge)).error.message, /larger than/);
    window.gate = new Promise(() => undefined);
    const call = (id) =>
      shim.send({
        jsonrpc: '2.0',
        id,
        method: 'tools/call',
        params: { name: 'set_session_title', arguments: { title: 'x' } },
      });
    for (const id of [100, ...Array.from({ length: 33 }, (_, at) => 100 + at)]) call(id);
    assert.match((await shim.answer(100)).error.message, /still running/);
    assert.match((await shim.answer(132)).error.message, /More than 32/);
    shim.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 100 } });
    assert.ok((await shim.request(2, 'tools/list')).result.tools.length);
    assert.deepEqual((await shim.request(3, 'ping')).result, {});
  });

  it('refuses what it cannot answer alone', async () => {
    const shim = handShim();
    const _meta = { 'io.modelcontextprotocol/protocolVersion': '2099-01-01' };
    assert.equal((await shim.request(1, 'server/discover', { _meta })).error.code, -32022);
    assert.match((await shim.request(2, 'resources/read', { uri: 'x' })).error.message, identity);
    assert.equal((await shim.request(3, 'nonsense')).error.code, -32601);
  });

  it('can only narrow the tools', async () => {
    const window = await fakeWindow(folder);
    window.selection = selection({ exclude: ['show_image'] });
    const agent = await connectCli(['mcp', '--toolsets', '', '--tools', 'show_image,notify_user'], env);
    assert.deepEqual(await agent.tools(), ['notify_user']);
    await agent.fails('open_in_editor', { path: 'x' }, /--toolsets/);
  });

  describe('with --window', () => {
    it('gives a validation error before the identity error, and follows a reload', async () => {
      const window = await fakeWindow(folder, { holds: false });
      const agent = await connectCli(['mcp', '--window'], env);
      await agent.fails('set_session_title', { name: 'x' }, /Invalid arguments.*unknown argument "name"/);
      await agent.fails('set_session_title', { title: 'x' }, identity);
      window.service.stop();
      await fakeWindow(folder, { holds: false });
      await agent.tools();
      assert.deepEqual(await agent.call('notify_user', { message: 'x' }), { delivered: true });
    });

    for (const [wanted, reason] of [
      ['', /Several windows match: .*one \(\d+\)/],
      ['three', /No window is called "three"/],
    ]) {
      it(`refuses "${wanted}" among two windows, twice, and exits with 1`, async () => {
        await fakeWindow(folder);
        await fakeWindow(folder, { pid: process.ppid, name: 'two' });
        const shim = handShim(`--window=${wanted}`);
        for (const { error } of [await shim.request(1, 'server/discover'), await shim.initialize()]) {
          assert.equal(error.code, -32000);
          assert.match(error.message, reason);
        }
        assert.equal((await shim.child.ended).status, 1);
      });
    }
  });

  /** A window that takes this long to find a caller's ancestors. */
  const slowWindow = (wait, options = {}) => {
    const real = systemProcesses();
    const processes = { ...real, ancestry: (pid) => wait().then(() => real.ancestry(pid)) };
    return fakeWindow(folder, { ...options, host: { processes } });
  };

  it('waits for a busy window while no other claims the caller', async () => {
    await fakeWindow(folder, { pid: process.ppid, holds: false });
    const busy = await slowWindow(() => delay(limits.claimMs + 200));
    assert.equal((await runCli(['title', 'late'], env)).status, 0);
    assert.deepEqual(busy.titles, ['late']);
  });

  it('is served by its own window although another never answers', async () => {
    await slowWindow(() => new Promise(() => undefined), { pid: process.ppid });
    const own = await fakeWindow(folder);
    await (await connectCli(['mcp'], env)).call('set_session_title', { title: 'served' });
    assert.deepEqual(own.titles, ['served']);
  });

  it('runs tools that need no terminal when the process table cannot be read, and the doctor explains', async () => {
    const processes = linuxProcesses('/nowhere');
    await fakeWindow(folder, { host: { processes } });
    const agent = await connectCli(['mcp'], env);
    assert.equal((await agent.call('notify_user', { message: 'hello' })).delivered, true);
    await agent.fails('set_session_title', { title: 'x' }, identity);
    const failures = [];
    for await (const { level, link, text } of examine(folder, processes))
      if (level === 'fail') failures.push(`${link}: ${text}`);
    assert.match(
      String(failures),
      /^Process table: it cannot be read, so only tools that need no terminal work/,
    );
  });

  for (const [levels, verdict] of [
    [{ Terminal: 'ok', Titles: 'ok' }, /works in this terminal, and its tab takes titles at once.$/],
    [{ Terminal: 'ok', Titles: 'ok', 'Set Up': 'note' }, /at once. Some agents still need/],
    [{ Terminal: 'ok', Titles: 'note' }, /does not take titles in the background/],
    [{ Terminal: 'ok', Titles: 'ok', Extension: 'fail' }, /something is broken/],
    [{ Window: 'fail' }, /does not work/],
  ]) {
    it(`has a doctor with a verdict on ${JSON.stringify(levels)}`, () => {
      assert.match(verdictOf(Object.entries(levels).map(([link, level]) => ({ link, level }))), verdict);
    });
  }

  it('has a doctor that names the first broken link', async () => {
    assert.match(
      (await runCli(['doctor'], { TERMSPAN_RUNTIME_DIR: `${folder}/no` })).stdout,
      /FAIL {2}Runtime folder/,
    );
    assert.match((await runCli(['doctor'], env)).stdout, /FAIL {2}Window: none is open/);
    const window = await fakeWindow(folder, { holds: false });
    const outside = await runCli(['doctor'], env);
    assert.match(
      outside.stdout,
      /ok {4}Window: one[^]*\nFAIL {2}Terminal: .*--window.*\n\nTermspan does not work/,
    );
    window.holds = true;
    const inside = await runCli(['doctor'], env);
    assert.match(inside.stdout, /note {2}Fake: says hello/);
    assert.deepEqual([outside.status, inside.status], [1, 0]);
  });
});
