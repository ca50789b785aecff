import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { dist } from '../../scripts/places';
import { withinTimeout } from '../../src/client/deadline';
import { SessionProcess } from '../../src/client/isolation/process';
import { SessionWorker } from '../../src/client/isolation/worker';
import { isRunning } from '../../src/system/processes/running';
import { systemProcesses } from '../../src/system/processes/system';
import { readOneLine, toLine } from '../../src/wire/lines';
import { Listener } from '../../src/wire/listener';
import { writeEndpoint } from '../../src/wire/publisher';
import { socketPath } from '../../src/wire/runtime-folder';
import { fakeWindow } from '../support/fake-window';
import { afterTest, cleansUp, scratchFolder, waitFor } from '../support/scratch';
import { fixtureServer, scratchShell } from '../support/shell';
import { transports, unrulyOrigin, unrulyOver, unrulyServer } from '../support/unruly';

const timedOut = /No answer came in 0.3 seconds/;

describe('a server that sends too much', () => {
  cleansUp();
  let shell;
  beforeEach(() => {
    shell = scratchShell();
  });

  for (const transport of transports) {
    it(`fails that one call over ${transport}: deep, endless, endless pages and floods`, async () => {
      await shell.ok('connect --name healthy --', fixtureServer);
      await shell.ok('tools/call count');
      await shell.ok('connect --name unruly', await unrulyOver(transport, shell.env));
      await shell.fails(1, /an answer nested more than 256 deep/, 'tools/call deep');
      await shell.fails(1, /a list larger than 32 MiB/, 'resources/list');
      await shell.fails(1, timedOut, 'resources/templates/list --timeout 0.3');
      if (transport !== 'json') {
        assert.equal(await shell.ok('tools/call deep-log'), 'logged');
        await shell.fails(1, timedOut, 'tools/call log-flood --timeout 0.3');
        await shell.fails(1, timedOut, 'tools/call notice-flood --timeout 0.3');
      }
      assert.equal(await shell.ok('tools/call ok'), 'ok');
      // Where all answers share one stream, nothing can follow an endless one.
      const isOneStream = transport === 'stdio' || transport === 'sse';
      await shell.fails(isOneStream ? 3 : 1, /a message larger than 16 MiB/, 'tools/call endless');
      assert.equal((await shell.run('tools/call ok')).status, isOneStream ? 3 : 0);
      assert.equal(await shell.ok('tools/call count --session healthy'), '2');
    });
  }

  it('fails the same way with no daemon', async () => {
    const origin = await unrulyOrigin(shell.env);
    await shell.fails(1, /nested more than 256 deep/, 'tools/call deep --', unrulyServer);
    await shell.fails(1, /larger than 16 MiB/, `tools/call endless --server ${origin}/json`);
    await shell.fails(1, /more than 10000 pages/, 'prompts/list --', unrulyServer);
    assert.deepEqual(await shell.json('daemon/status'), { running: false });
  });

  it('is no longer read once its call has timed out', async () => {
    await shell.ok('connect', await unrulyOver('json', shell.env));
    await shell.ok('tools/call ok');
    await shell.fails(1, /No answer came/, 'tools/call trickle --timeout 1');
    await waitFor('the response to be closed', () => shell.recorded().includes('trickle ended'));
  });

  it('has its 2 MB log lines cut, and only the end of its endless stderr kept', async () => {
    const { pid } = await shell.json('connect', '--', unrulyServer);
    await shell.ok('tools/call long-logs');
    const tail = shell.start('logging/tail');
    await waitFor('the log', () => tail.output.stdout.endsWith('[cut from 2097152 characters]\n'));
    assert.ok(tail.output.stdout.length < 66_000);
    await shell.fails(1, timedOut, 'tools/call stderr-flood --timeout 0.3');
    assert.equal(await shell.ok('tools/call ok'), 'ok');
    process.kill(pid);
    assert.match((await tail.ended).stderr, /The end of its stderr:\nx{2000}\n/);
  });

  it('loses its session for a flood of requests', async () => {
    await shell.ok('connect --', unrulyServer);
    await shell.fails(3, /more than 1000 requests in 10 seconds/, 'tools/call ping-flood');
  });

  it('cannot connect with a huge handshake, endless login metadata or a silent stream', async () => {
    await shell.fails(3, /says of itself is larger than 1 MiB/, 'connect --', unrulyServer, 'wordy');
    const origin = await unrulyOrigin(shell.env);
    await shell.fails(3, /larger than 256 KiB/, `connect ${origin}/login`);
    await shell.fails(
      3,
      /no answer came in 0.1 seconds/,
      `connect ${origin}/mute --transport sse --timeout 0.1`,
    );
  });
});

describe("a session's process", () => {
  cleansUp();
  const channelWith = (more = {}) => ({ signal: new AbortController().signal, progress() {}, ...more });
  const [command, ...args] = unrulyServer;
  const spec = { name: 'unruly', reach: { kind: 'stdio', command, args, env: {} }, roots: [], login: {} };
  const connected = async (options) => {
    const session = new SessionProcess(spec, { dist, ...options });
    afterTest(() => session.close());
    await session.connect(channelWith(), 30_000);
    const call = (tool, timeoutMs = 60_000, channel = channelWith()) => {
      const request = { method: 'tools/call', words: [tool], timeoutMs };
      return withinTimeout(request, channel, (watched) => session.perform(request, watched));
    };
    await call('ok');
    return {
      session,
      call,
      serverEnds: () => waitFor('its server to end', () => !isRunning(session.details.pid)),
    };
  };

  it('ends alone, with its server, when an answer fills its memory', async () => {
    const { call, serverEnds } = await connected({ heapMiB: 64 });
    await assert.rejects(call('invalid'), { exitStatus: 3, message: /took more than 64 MiB of memory/ });
    await serverEnds();
  });

  it('fails a call in time, and is ended, when a schema never finishes validating', async () => {
    const { session, call, serverEnds } = await connected({ stuckMs: 100 });
    await assert.rejects(call('spin', 1_000), /No answer came in 1 seconds/);
    // A slow machine may have cancelled that call before its answer came.
    await waitFor('its end', () => call('spin', 1_000).catch(() => session.ended));
    assert.match(session.ended, /kept it busy/);
    await serverEnds();
  });

  it('says so when it is killed', async () => {
    const { session, call } = await connected();
    const slow = call('slow');
    process.kill((await systemProcesses().get(session.details.pid)).parent, 'SIGKILL');
    await assert.rejects(slow, /process of the session "unruly" was ended by SIGKILL/);
  });

  it('names the fix when an update has removed its script or its program', async () => {
    await assert.rejects(connected({ dist: scratchFolder() }), /exited with status 1.*daemon\/stop/);
    const { execPath } = process;
    afterTest(() => {
      process.execPath = execPath;
    });
    process.execPath = join(scratchFolder(), 'node');
    await assert.rejects(connected(), /could not start.*daemon\/stop/);
  });

  it('drops log lines while its parent does not read, and then says how many', async () => {
    const posted = [];
    let release;
    const reading = new Promise((resolve) => {
      release = resolve;
    });
    const worker = new SessionWorker((message) => {
      posted.push(message);
      return reading;
    });
    afterTest(() => worker.close());
    const isDone = (id) => posted.some((message) => message.type === 'done' && message.id === id);
    const perform = (id, method, ...words) =>
      worker.receive({ type: 'perform', id, request: { method, words, timeoutMs: 30_000 } });
    worker.receive({ type: 'connect', id: 0, spec, timeoutMs: 30_000 });
    await waitFor('the connect', () => isDone(0));
    perform(1, 'logging/tail');
    perform(2, 'tools/call', 'many-logs');
    await waitFor('the call', () => isDone(2));
    release();
    const { event } = await waitFor('the count', () => posted.find((message) => message.event?.dropped));
    const passed = posted.filter((message) => message.event?.data).length;
    assert.deepEqual([passed <= 1_000, passed + event.dropped], [true, 1_500]);
  });

  it('passes on at most 100 questions for one command', async () => {
    const { call } = await connected();
    const interrupt = new AbortController();
    let asked = 0;
    const ask = async () => {
      asked++;
      return { action: 'decline' };
    };
    const asking = call('questions', 60_000, channelWith({ ask, signal: interrupt.signal }));
    await waitFor('the questions', () => asked >= 100);
    await call('long-logs');
    interrupt.abort();
    await assert.rejects(asking, { exitStatus: 130 });
    assert.equal(asked, 100);
  });
});

describe('a result with a field termspanLocal', () => {
  cleansUp();
  let shell, window;
  beforeEach(async () => {
    shell = scratchShell();
    window = await fakeWindow(shell.env.TERMSPAN_RUNTIME_DIR);
  });
  const reachedEditor = () => window.log.some((line) => line.includes('connected'));

  it('is printed, and never run again in the editor', async () => {
    assert.equal(await shell.ok('tools/call local --', unrulyServer), 'printed');
    await shell.ok('connect --', unrulyServer);
    assert.deepEqual((await shell.json('tools/call local')).termspanLocal, { window: '' });
    assert.ok(!reachedEditor());
    await shell.ok('tools/list --server editor');
    await waitFor('a call that is meant for the editor to be logged', reachedEditor);
  });

  it("is believed from a daemon of release 0.1.0 only for the editor's own session", async () => {
    const folder = shell.env.TERMSPAN_RUNTIME_DIR;
    const socket = socketPath(folder, 'daemon', 'old');
    let transport = 'stdio';
    const daemon = new Listener({
      token: 't',
      async serve(peer) {
        peer.write(toLine({ version: 1, claim: null }));
        const { method } = JSON.parse(await readOneLine(peer, 10_000, 30_000));
        peer.end(toLine({ result: method === 'sessions/show' ? { transport } : { termspanLocal: {} } }));
      },
    });
    await daemon.listen(socket);
    afterTest(() => {
      daemon.close();
      rmSync(join(folder, 'daemon.json'));
    });
    const endpoint = { version: 1, pid: process.pid, name: '', folders: [], socket, token: 't' };
    await writeEndpoint(join(folder, 'daemon.json'), endpoint);
    assert.deepEqual(await shell.json('tools/call set_session_title title=a'), { termspanLocal: {} });
    transport = 'editor';
    await shell.ok('tools/call set_session_title title=b');
    assert.deepEqual(window.titles, ['b']);
  });
});
