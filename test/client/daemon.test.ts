import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dist } from '../../scripts/places';
import { startDaemon } from '../../src/client/daemon/start';
import { Daemon } from '../../src/client/daemon/daemon';
import { tryLock } from '../../src/system/lock';
import { isRunning } from '../../src/system/processes/running';
import { systemProcesses } from '../../src/system/processes/system';
import { isListening, readEndpoint } from '../../src/wire/endpoints';
import { Listener } from '../../src/wire/listener';
import { writeEndpoint } from '../../src/wire/publisher';
import { socketPath } from '../../src/wire/runtime-folder';
import { runCli } from '../support/clients';
import { greet } from '../support/fake-window';
import { afterTest, cleansUp, cli, itOnPosix, onWindows, waitFor } from '../support/scratch';
import { fixtureServer, scratchShell } from '../support/shell';

describe('the daemon', () => {
  cleansUp();
  let shell, folder;
  beforeEach(() => {
    shell = scratchShell();
    folder = shell.env.TERMSPAN_RUNTIME_DIR;
  });
  const endpoint = () => readEndpoint(join(folder, 'daemon.json'));
  const connect = (...more) => shell.json('connect --name fx --era legacy', '--', fixtureServer, ...more);
  const request = (method, ...words) => ({ method, words, timeoutMs: 30_000 });
  const inProcess = async (idleMs) => {
    const daemon = new Daemon({ folder, name: 'daemon' }, idleMs, dist);
    afterTest(() => daemon.stop());
    await daemon.start();
    return daemon;
  };

  it('starts exactly once for twenty first commands, past an abandoned lock', async () => {
    mkdirSync(folder, { mode: 0o700 });
    writeFileSync(join(folder, 'daemon.lock'), '{"version":1,"pid":1073741824}');
    const sessions = await Promise.all(Array.from({ length: 20 }, () => connect()));
    assert.equal(new Set(sessions.map(({ pid }) => pid)).size, 1);
    const table = systemProcesses();
    const daemons = (await table.named(/^/)).filter(({ argv }) => argv.includes('daemon/run'));
    const homes = await Promise.all(daemons.map(({ pid }) => table.variable(pid, 'HOME')));
    assert.equal(homes.filter((home) => home === shell.home).length, 1);
    const { pid } = await shell.json('daemon/status');
    await shell.ok('daemon/stop');
    assert.deepEqual([readdirSync(folder), isRunning(sessions[0].pid)], [[], false]);
    await waitFor('its end', async () => !(await table.get(pid)));
  });

  const run = (env) => runCli(['connect', '--', 'cat'], { ...shell.env, ...env });

  itOnPosix('names what keeps it from starting', async () => {
    assert.match(
      (await run({ TERMSPAN_RUNTIME_DIR: join(shell.home, 'x'.repeat(100)) })).stderr,
      /daemon could not start: The socket path/,
    );
  });

  it('names what keeps it from answering', async () => {
    const socket = socketPath(folder, 'daemon', String(process.pid));
    assert.match((await run({ TERMSPAN_DAEMON: '../x' })).stderr, /termspan private/);
    mkdirSync(folder, { mode: 0o700 });
    const mute = new Listener({
      token: 't',
      serve: async (socket) => {
        socket.destroy();
      },
    });
    afterTest(() => {
      mute.close();
      rmSync(join(folder, 'daemon.json'));
    });
    await mute.listen(socket);
    await writeEndpoint(join(folder, 'daemon.json'), {
      version: 1,
      pid: process.pid,
      name: '',
      folders: [],
      socket,
      token: 't',
    });
    assert.match((await run({})).stderr, /does not answer/);
    assert.ok(await isListening(socket));
  });

  it('gives up on a start that another command never finishes', async () => {
    mkdirSync(folder, { mode: 0o700 });
    afterTest(await tryLock(join(folder, 'daemon.lock')));
    await assert.rejects(
      startDaemon({ folder, name: 'daemon' }, async () => undefined, 100),
      /did not start in 0.1 seconds/,
    );
  });

  it('keeps its sessions when a command is mistyped', async () => {
    await connect();
    await shell.fails(3, /could not be started/, 'connect --name typo -- no-such-server');
    await shell.fails(3, /no-such-server/, 'connect --name typo -- no-such-server.cmd');
    assert.equal(await shell.ok('tools/call count'), '1');
  });

  it('gives a lock to one holder at a time', async () => {
    const path = join(shell.home, 'lock');
    const unlock = await tryLock(path);
    assert.equal(await tryLock(path), undefined);
    await unlock();
    assert.ok(await tryLock(path));
  });

  it('takes even a stubborn server with it when it is killed, and is replaced', async () => {
    const { pid } = await connect('stubborn');
    const call = shell.start('tools/call hang');
    await waitFor('the call', () => shell.recorded().includes('hanging'));
    process.kill(endpoint().pid, 'SIGKILL');
    assert.match((await call.ended).stderr, /daemon ended during this command/);
    await waitFor('the server to end', async () => !(await systemProcesses().get(pid)));
    await shell.fails(3, /No session is open/, 'tools/list');
    assert.notEqual((await connect()).pid, pid);
  });

  it('refuses a wrong token, and keeps its socket', async () => {
    await connect();
    const right = readFileSync(join(folder, 'daemon.json'));
    writeFileSync(join(folder, 'daemon.json'), JSON.stringify({ ...endpoint(), token: 'wrong' }));
    await shell.fails(3, /refused this command: the token is wrong/, 'connect --name other -- cat');
    rmSync(join(folder, 'daemon.json'));
    // A pipe's name cannot be guessed, so on Windows a daemon is known by its file alone.
    if (!onWindows) await shell.fails(3, /Another daemon listens/, 'connect --name other -- cat');
    writeFileSync(join(folder, 'daemon.json'), right);
    assert.equal(await shell.ok('tools/call count'), '1');
  });

  itOnPosix('gives a shell its own daemon, whose token is in no file and on no command line', async () => {
    await connect();
    const line = `eval "$("$0" "$1" private)"; echo "$TERMSPAN_DAEMON $TERMSPAN_DAEMON_TOKEN"`;
    const [TERMSPAN_DAEMON, TERMSPAN_DAEMON_TOKEN] = String(
      execFileSync('sh', ['-c', line, process.execPath, cli]),
    )
      .trim()
      .split(' ');
    const own = (args, more = {}) =>
      runCli(args, { ...shell.env, TERMSPAN_DAEMON, TERMSPAN_DAEMON_TOKEN, ...more });
    afterTest(() => own(['daemon/stop']));
    await own(['connect', '--name', 'mine', '--', ...fixtureServer]);
    assert.match((await own(['sessions/list'])).stdout, /^mine [^\n]*\n$/);
    assert.doesNotMatch(await shell.ok('sessions/list'), /mine/);
    const { pid, token } = readEndpoint(join(folder, `daemon-${TERMSPAN_DAEMON}.json`));
    assert.deepEqual([token, (await systemProcesses().get(pid)).argv.slice(2)], ['', ['daemon/run']]);
    assert.equal((await own(['sessions/list'], { TERMSPAN_DAEMON_TOKEN: 'guess' })).status, 3);
  });

  itOnPosix('answers after a half-close, and refuses what is no request', async () => {
    await connect();
    const half = await greet(endpoint());
    const bad = await greet(endpoint());
    half.send(request('tools/call', 'ask'));
    half.socket.end();
    bad.send('garbage');
    await Promise.all([half.dropped(), bad.dropped()]);
    assert.match(half.heard.at(-1).result.content[0].text, /cancel/);
    assert.equal(bad.heard[1].status, 2);
  });

  it('drops events for a slow reader, says how many, and serves the others', async () => {
    await connect();
    const slow = await greet(endpoint());
    slow.send(request('logging/tail'));
    await shell.ok('tools/call log');
    await waitFor('the stream', () => slow.heard[1]);
    slow.socket.pause();
    await shell.ok('tools/call log times=1000');
    slow.socket.resume();
    const { event } = await waitFor('the count', () => slow.heard.find((line) => line.event?.dropped));
    assert.equal(slow.heard.length - 3 + event.dropped, 1_000);
  });

  it('passes a long stream on to a command that prints slowly', async () => {
    await connect();
    const tail = shell.start('logging/tail');
    await shell.ok('tools/call log');
    await waitFor('the stream', () => tail.output.stdout);
    await shell.ok('tools/call log times=90');
    await waitFor('its end', () => tail.output.stdout.includes('log 89 '));
    tail.kill('SIGINT');
    // Windows has no signals, so there kill ends a process outright.
    assert.equal((await tail.ended).status, onWindows ? null : 130);
  });

  it('ends when it never had a session, and only after its last one', async () => {
    const unused = await inProcess(50);
    await unused.stopped;
    assert.deepEqual(readdirSync(folder), []);
    const daemon = await inProcess(2_000);
    // This connection keeps the daemon alive until it has a session.
    const peer = await greet(endpoint());
    await connect();
    peer.socket.destroy();
    rmSync(folder, { recursive: true });
    await waitFor('it to publish itself again', endpoint);
    assert.equal(await shell.ok('tools/call count'), '1');
    await shell.ok('disconnect');
    await daemon.stopped;
  });

  it('gives way when another has taken its place', async () => {
    const daemon = await inProcess(2_000);
    const { socket } = endpoint();
    await greet(endpoint());
    writeFileSync(join(folder, 'daemon.json'), JSON.stringify({ ...endpoint(), pid: process.ppid }));
    await daemon.stopped;
    assert.equal(endpoint().pid, process.ppid);
    if (!onWindows) assert.ok(existsSync(socket));
    rmSync(folder, { recursive: true });
  });
});
