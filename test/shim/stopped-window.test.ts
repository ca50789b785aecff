import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { WindowTransport } from '../../src/client/session/stdio';
import { BackOff } from '../../src/cli/hook-back-off';
import { runShim } from '../../src/shim/shim';
import { systemProcesses } from '../../src/system/processes/system';
import { limits } from '../../src/wire/limits';
import { clientKinds, connectCli, connectClient, runCli } from '../support/clients';
import { fakeWindow, greet } from '../support/fake-window';
import { afterTest, cleansUp, itOnPosix, scratchFolder, waitFor } from '../support/scratch';

const stopped = /window "one" does not answer.*Restart Extension Host/;

/** A clock whose sleepers wake only when the test says so, however long they have slept. */
function steppedClock() {
  const sleepers = [];
  return {
    sleep: () => new Promise((resolve) => sleepers.push(resolve)),
    async step(times) {
      for (let n = 0; n < times; n++) {
        for (const wake of sleepers.splice(0)) wake();
        await delay(1);
      }
    },
  };
}

describe('a window that does not answer', () => {
  cleansUp();
  let folder, env, clock;
  beforeEach(() => {
    folder = scratchFolder();
    env = { TERMSPAN_RUNTIME_DIR: folder };
    clock = steppedClock();
  });
  const steps = limits.silenceMs / 1_000;

  const agentOf = async (kind?) => {
    const input = new PassThrough();
    const output = new PassThrough();
    const ended = runShim({ input, output, folder, greeting: {}, clock, log: assert.fail });
    afterTest(() => {
      input.end();
      return ended;
    });
    const agent = await connectClient(output, input, { kind });
    await waitFor('the tools', async () => (await agent.tools()).length);
    return agent;
  };
  const windowProcess = async () => {
    const child = fork(join(__dirname, '../support/window-process.ts'), [folder], {
      execArgv: ['--import=tsx'],
    });
    afterTest(() => child.kill('SIGKILL'));
    await once(child, 'message');
    const heard = async () => {
      child.send('?');
      const [message] = await once(child, 'message');
      return message;
    };
    return { pid: child.pid, stop: () => child.kill('SIGSTOP'), resume: () => child.kill('SIGCONT'), heard };
  };

  itOnPosix(
    'gives the shim and the commands an error while it is stopped, and serves again after',
    async () => {
      const window = await windowProcess();
      const agent = await agentOf();
      window.stop();
      const call = agent.fails(
        'set_session_title',
        { title: 'lost' },
        /does not answer.*outcome of this call is unknown/,
      );
      await nextTurn();
      await clock.step(2 * steps);
      await call;
      const [title, list] = await Promise.all([
        runCli(['title', 'never'], env),
        runCli(['tools/list', '--server', 'editor'], env),
        agent.fails('set_session_title', { title: 'never' }, /does not answer.*Nothing was done/),
        connectCli(['mcp'], env).then((late) => late.fails('notify_user', { message: 'x' }, stopped)),
      ]);
      for (const { status, stderr } of [title, list]) {
        assert.match(stderr, stopped);
        assert.equal(status, 3);
      }
      const changes = agent.changes();
      window.resume();
      await waitFor('list_changed', () => agent.changes() > changes);
      await agent.call('set_session_title', { title: 'back' });
      assert.deepEqual(
        (await window.heard()).titles.filter((text) => text !== 'lost'),
        ['back'],
      );
    },
  );

  itOnPosix('is waited for while it is only briefly busy, or the machine sleeps', async () => {
    const window = await windowProcess();
    const agent = await agentOf();
    for (const title of ['once', 'twice']) {
      window.stop();
      const call = agent.call('set_session_title', { title });
      await nextTurn();
      await clock.step(steps - 1);
      window.resume();
      assert.equal((await call).title, title);
    }
  });

  for (const kind of clientKinds) {
    it(`is told from one whose 32 calls take minutes, with ${kind}`, async () => {
      const window = await fakeWindow(folder);
      const agent = await agentOf(kind);
      // Each greeting, on a connection of its own, lets the window get to a ping that has been sent.
      const twoMinutes = async () => {
        for (let n = 0; n < 24; n++) await clock.step(5).then(() => greet(window.endpoint()));
      };
      let open;
      window.gate = new Promise((resolve) => {
        open = resolve;
      });
      const first = agent.call('set_session_title', { title: 'long' });
      await waitFor('the call', () => window.titles.length);
      await twoMinutes();
      await agent.tools();
      const more = Array.from({ length: 31 }, () => agent.call('set_session_title', { title: 'long' }));
      await waitFor('the calls', () => window.titles.length === limits.callsInFlight);
      await twoMinutes();
      open();
      for (const { state } of await Promise.all([first, ...more])) assert.equal(state, 'shown');
    });
  }

  it('ends a call of "--server editor" that is under way', async () => {
    const socket = Object.assign(new PassThrough(), { write: () => true });
    const transport = new WindowTransport({ socket, endpoint: { name: 'one' } }, clock);
    const closed = new Promise((resolve) => {
      transport.onclose = resolve;
    });
    await transport.start();
    await clock.step(steps);
    await closed;
    assert.match(transport.reason, stopped);
  });

  itOnPosix('is noted by the first hook, and gets its events again as soon as it is back', async () => {
    const window = await windowProcess();
    const hook = () => runCli(['hook', 'claude'], env, { input: '{}' });
    const backOff = new BackOff(join(folder, 'hooks.json'));
    window.stop();
    await waitFor('the note', async () => (await hook()) && (await backOff.windows()).length);
    window.resume();
    await waitFor('an event', async () => (await hook()) && (await window.heard()).controls);
    await waitFor('the note to go', async () => (await hook()) && !existsSync(join(folder, 'hooks.json')));
  });

  itOnPosix('is no longer waited for by hooks once it has failed one, unless the agent stops', async () => {
    // It answers a hello in 600 ms, which is more than a window gets that has failed lately.
    const processes = Object.create(systemProcesses());
    processes.ancestry = (pid) => delay(600).then(() => systemProcesses().ancestry(pid));
    const window = await fakeWindow(folder, { host: { processes } });
    const arrives = async (hook_event_name) => {
      await runCli(['hook', 'claude'], env, { input: JSON.stringify({ hook_event_name }) });
      return window.controls.splice(0).length > 0;
    };
    const backOff = new BackOff(join(folder, 'hooks.json'));
    const arrivesAfterFailure = async (name) => {
      rmSync(join(folder, 'hooks.json'), { force: true });
      await backOff.record({ failed: [process.pid] });
      return arrives(name);
    };
    assert.equal(await arrivesAfterFailure('PostToolUse'), false);
    await waitFor(
      'the end of a turn, which ends the back-off',
      async () => (await arrivesAfterFailure('Stop')) && (await backOff.windows()).length === 0,
    );
    await waitFor("a tool's event", () => arrives('PostToolUse'));
  });

  itOnPosix("is noted by the hooks of another window's agent too", async () => {
    const other = await windowProcess();
    await fakeWindow(folder);
    other.stop();
    const backOff = new BackOff(join(folder, 'hooks.json'));
    await waitFor('the note', async () => {
      await runCli(['hook', 'claude'], env, { input: '{}' });
      return (await backOff.windows()).includes(other.pid);
    });
  });

  it('is waited for by hooks again after 30 seconds', async () => {
    let now = 0;
    const backOff = new BackOff(join(folder, 'hooks.json'), () => now);
    await backOff.record({ failed: [7] });
    now = limits.hookBackOffMs - 1;
    await backOff.record({ failed: [7, 8] });
    assert.deepEqual(await backOff.windows(), [7, 8]);
    now++;
    assert.deepEqual(await backOff.windows(), [8]);
  });
});
