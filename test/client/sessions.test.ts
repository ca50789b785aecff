import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRunning } from '../../src/system/processes/running';
import { runCli } from '../support/clients';
import { fakeWindow } from '../support/fake-window';
import { cleansUp, waitFor } from '../support/scratch';
import { everythingOver, fixtureServer, freePort, scratchShell, serverOf } from '../support/shell';

describe('the MCP client', () => {
  cleansUp();
  let shell;
  beforeEach(() => {
    shell = scratchShell();
  });

  for (const transport of ['stdio', 'http', 'sse']) {
    it(`keeps state between commands with server-everything over ${transport}`, async () => {
      assert.equal(
        (await shell.json('connect --name ev', ...(await everythingOver(transport)))).transport,
        transport,
      );
      assert.match(await shell.ok('tools/call get-sum a=1 b=2'), /is 3/);
      assert.match(await shell.ok('tools/call toggle-simulated-logging'), /^Started/);
      assert.match(await shell.ok('tools/call toggle-simulated-logging'), /^Stopped/);
      await shell.ok('disconnect');
      await shell.fails(3, /no current session/, 'tools/list');
    });
  }

  it('has every method of server-everything', async () => {
    await shell.ok('connect --name ev --', serverOf('everything'));
    assert.match(await shell.ok('tools/list'), /^get-sum a=<number> b=<number>\n {4}\w/m);
    assert.match(await shell.ok('tools/call get-tiny-image'), /\[image\/png, \d+ bytes/);
    const [{ uri }] = (await shell.json('resources/list')).resources;
    assert.match(await shell.ok('resources/read', uri), /^# /);
    assert.match(await shell.ok('resources/templates/list'), /\{resourceId\}/);
    assert.match(await shell.ok('prompts/list'), /args-prompt city=<string> \[state=<string>\]/);
    assert.match(await shell.ok('prompts/get args-prompt city=007'), /^user: .*007/);
    assert.equal(await shell.ok('completion/complete completable-prompt department=En'), 'Engineering');
    await shell.ok('logging/setLevel debug');
    const tail = shell.start('logging/tail');
    const updates = shell.start('resources/subscribe --format json', uri);
    await waitFor('a log line', () => /Subscribe/.test(tail.output.stdout));
    await shell.ok('tools/call toggle-subscriber-updates');
    assert.equal(JSON.parse(await waitFor('an update', () => updates.output.stdout.split('\n')[0])).uri, uri);
    const start = async () =>
      (await shell.json('tools/call simulate-research-query topic=x --task')).task.taskId;
    const kept = await start();
    const dropped = await start();
    assert.equal((await shell.json('tasks/cancel', dropped)).status, 'cancelled');
    assert.equal((await shell.json('tasks/get', kept)).taskId, kept);
    assert.match(await shell.ok('tasks/list'), new RegExp(`${dropped} +cancelled`));
    for (const report of await Promise.all([
      shell.ok('tasks/result', kept),
      shell.ok('tools/call simulate-research-query topic=x'),
    ]))
      assert.match(report, /Report/);
    await shell.ok('disconnect ev');
    assert.deepEqual([(await tail.ended).status, (await updates.ended).status], [3, 3]);
  });

  it('connects server-filesystem from a catalog, and moves it with roots', async () => {
    const [command, script] = serverOf('filesystem');
    for (const name of ['.vscode', 'other']) mkdirSync(join(shell.home, name));
    const project = join(shell.home, 'other');
    writeFileSync(
      join(project, 'mcp.json'),
      JSON.stringify({ servers: { files: { command, args: [script, '${workspaceFolder}'] } } }),
    );
    await shell.ok('connect files --config other/mcp.json');
    await shell.ok(`tools/call write_file path=${project}/id content=007`);
    assert.equal(await shell.ok(`tools/call read_text_file path=${project}/id`), '007');
    await shell.ok('roots/set .vscode');
    assert.match(await shell.ok('roots/list'), /^file:.*\.vscode$/);
    await waitFor('the new root', async () =>
      /\.vscode/.test(await shell.ok('tools/call list_allowed_directories')),
    );
    await shell.fails(1, /denied/i, `tools/call read_text_file path=${project}/id`);
  });

  for (const [era, version] of [
    [[], '2026-07-28'],
    ['--era legacy', '2025-11-25'],
  ]) {
    describe(`in ${version}`, () => {
      beforeEach(async () =>
        assert.equal(
          (await shell.json('connect --name fx', era, '--', fixtureServer)).protocolVersion,
          version,
        ),
      );

      it('starts the server once, follows every page, and types the arguments', async () => {
        assert.equal((await shell.json('tools/list')).tools.length, 17);
        const echoed = JSON.parse(
          await shell.ok('tools/call echo id=007 n=007 list=[1,{"a":null}] raw:="1" --meta mine={"a":[1]}'),
        );
        assert.deepEqual(echoed, {
          args: { id: '007', n: 7, list: [1, { a: null }], raw: '1' },
          meta: { a: [1] },
        });
        const piped = await runCli(['tools/call', 'echo', '-', 'n=2'], shell.env, {
          input: '\ufeff{"id":"é","n":1}\r\n',
        });
        assert.deepEqual(JSON.parse(piped.stdout).args, { id: 'é', n: 2 });
        await shell.fails(2, /n must be of type integer/, 'tools/call echo n=x');
        await shell.fails(1, /it failed/, 'tools/call fail');
        await shell.fails(1, /refused tools\/call/, 'tools/call missing');
        await shell.ok('roots/set /a');
        assert.match(await shell.ok('tools/call roots'), /file:\/\/\/a/);
        assert.equal(shell.recorded().length, 1);
      });

      it('cancels on Ctrl-C, on a timeout and when the command dies, and keeps the session', async () => {
        await shell.ok('tools/call count');
        const seen = (line, times) =>
          waitFor(line, () => shell.recorded().filter((one) => one === line).length === times);
        for (const [at, signal] of ['SIGINT', 'SIGKILL'].entries()) {
          const call = shell.start('tools/call hang');
          await seen('hanging', at + 1);
          call.kill(signal);
          await seen('cancelled', at + 1);
          assert.equal((await call.ended).status, signal === 'SIGINT' ? 130 : null);
        }
        await shell.fails(1, /No answer came in 0.3 seconds/, 'tools/call hang --timeout 0.3');
        assert.equal(await shell.ok('tools/call count'), '2');
      });

      it('streams logs and updates, and outlasts a reader that dies', async () => {
        await shell.ok('logging/setLevel warning');
        const tail = shell.start('logging/tail');
        const updates = shell.start('resources/subscribe note://a');
        await shell.ok('tools/call log');
        await waitFor('the log', () => tail.output.stdout.startsWith('warning log 0'));
        await waitFor(
          'an update',
          async () =>
            (await shell.ok('tools/call touch')) && updates.output.stdout.startsWith('updated note://a'),
        );
        tail.kill('SIGKILL');
        updates.kill('SIGINT');
        assert.equal((await updates.ended).status, 130);
        assert.equal(await shell.ok('tools/call log'), 'logged');
        await shell.fails(2, /levels are/, 'logging/setLevel loud');
        if (version === '2026-07-28')
          await shell.fails(2, /tasks\/list is not in protocol 2026-07-28/, 'tasks/list');
        else assert.ok(shell.recorded().includes('resources/unsubscribe'));
      });

      it("asks a server's question on the terminal, else in the editor, else declines and says so", async () => {
        assert.match(
          await shell.onTty(['tools/call ask'], 'y\n0\n42\n\n'),
          /"fx" asks: How old\?[^]*least value is 1[^]*"content":\{"age":42,"nick":"none"\}/,
        );
        await shell.fails(1, /asked a question, which was declined[^]*"decline"/, 'tools/call ask');
        await fakeWindow(shell.env.TERMSPAN_RUNTIME_DIR, {
          host: {
            controls: {
              ask: async ({ server }) => ({ action: 'accept', content: { age: 1, nick: server } }),
            },
          },
        });
        assert.match(await shell.ok('tools/call ask'), /"nick":"fx"/);
      });

      it('reports a dead server with the end of its stderr, and replays nothing', async () => {
        for (const command of ['tools/call die', 'tools/list'])
          await shell.fails(3, /exited with status 3[^]*last words/, command);
        assert.match(await shell.ok('sessions/list'), /fx +current +ended/);
        assert.deepEqual(shell.recorded().slice(1), ['die']);
        await shell.ok('connect --name fx --', fixtureServer);
        assert.equal(await shell.ok('tools/call count'), '1');
      });
    });
  }

  it('gives each server the folder and environment of the command that connected it', async () => {
    await shell.ok('connect --name one --', fixtureServer);
    await runCli(
      ['connect', '--name', 'two', '--', ...fixtureServer],
      { ...shell.env, MARK: 'second' },
      { cwd: '/usr' },
    );
    assert.deepEqual(JSON.parse(await shell.ok('tools/call where')), { cwd: '/usr', mark: 'second' });
    assert.deepEqual(JSON.parse(await shell.ok('tools/call where --session one')), { cwd: shell.home });
    await shell.ok('sessions/use one');
    assert.equal((await shell.json('sessions/show')).name, 'one');
    await shell.fails(2, /connected to something else/, 'connect --name one -- cat');
    await shell.fails(3, /no session "three". The open ones are one, two/, 'sessions/use three');
  });

  it('takes arguments from a program that writes them late', async () => {
    await shell.ok('connect --name fx --', fixtureServer);
    const child = shell.start('tools/call echo');
    setTimeout(() => child.stdin.end('{"id":"late"}'), 1_000);
    assert.deepEqual(JSON.parse((await child.ended).stdout).args, { id: 'late' });
  });

  it('takes arguments on stdin in UTF-16, and refuses bytes that are not text', async () => {
    await shell.ok('connect --name fx --', fixtureServer);
    const echo = (input) => runCli(['tools/call', 'echo', '-'], shell.env, { input });
    const utf16 = () => Buffer.from('\ufeff{"id":"é"}\r\n', 'utf16le');
    for (const bytes of [utf16(), utf16().swap16()])
      assert.deepEqual(JSON.parse((await echo(bytes)).stdout).args, { id: 'é' });
    const { status, stderr } = await echo(Buffer.from('{"id":"é"}', 'latin1'));
    assert.deepEqual([status, stderr], [2, 'termspan: stdin is not UTF-8 or UTF-16. Save it as UTF-8.\n']);
  });

  it('shows progress on a terminal only, and ends a server that sends too much', async () => {
    await shell.ok('connect --name fx --', fixtureServer);
    assert.match(await shell.onTty(['tools/call progress']), /25% step[^]*whole/);
    assert.deepEqual(await shell.run('tools/call progress'), { status: 0, stdout: 'whole\n', stderr: '' });
    await shell.fails(3, /larger than 16 MiB/, 'tools/call huge');
  });

  it('runs one-shot with no daemon, and leaves no server', async () => {
    assert.equal(await shell.ok('tools/call count --server --', fixtureServer, 'stubborn'), '1');
    assert.deepEqual(await shell.json('daemon/status'), { running: false });
    const [, pid] = /^started (\d+)$/.exec(shell.recorded()[0]);
    assert.ok(!isRunning(Number(pid)));
    await shell.fails(
      0,
      /--relogin does nothing for a stdio server/,
      'tools/list --relogin --',
      fixtureServer,
      'strict',
    );
  });

  it('reaches the editor from the calling process, in a session too', async () => {
    await shell.fails(3, /cannot tell which terminal/, 'tools/list --server editor');
    const window = await fakeWindow(shell.env.TERMSPAN_RUNTIME_DIR);
    await shell.ok('tools/call set_session_title title=007 --server editor');
    await shell.ok('connect editor');
    await shell.ok('tools/call set_session_title title=two');
    await shell.ok('title three words here');
    assert.deepEqual(window.titles, ['007', 'two', 'three words here']);
  });

  it("keeps a server's escapes from the terminal, and its own colour for one", async () => {
    await shell.ok('connect --name fx --', fixtureServer);
    assert.equal(await shell.ok('tools/call escapes'), 'ab2Jc');
    const json = await shell.ok('tools/call escapes --format json');
    assert.doesNotMatch(json, /[\x1b\x9b]/);
    assert.equal(JSON.parse(json).content[0].text, 'a\x1b]0;title\x07\x1b[31mb\x9b2Jc');
    assert.match(await shell.onTty(['tools/list']), /\x1b\[1;36mecho/);
    assert.doesNotMatch(
      (await shell.ok('tools/list')) + (await shell.onTty(['tools/list'], '', { NO_COLOR: '1' })),
      /\x1b/,
    );
  });

  for (const [status, reason, command] of [
    [2, /no command "tools\/lst"/, 'tools/lst'],
    [2, /Give the TOOL/, 'tools/call'],
    [2, /Only Termspan itself/, 'daemon/session'],
    [2, /Unexpected argument 'x'/, 'tools/list x'],
    [2, /takes no --all/, 'tools/list --all'],
    [2, /No catalog has a server "x"/, 'connect x'],
    [2, /Choose another --name/, 'connect --name editor -- cat'],
    [3, /No session is open/, 'tools/list'],
    [3, /could not be started/, 'connect -- no-such-server'],
    [3, /exited with status 2[^]*no-such-file/, 'connect -- ls /no-such-file'],
  ]) {
    it(`exits with ${status} on "${command}"`, () => shell.fails(status, reason, command));
  }

  it('exits with 3 when nothing listens at a URL', async () => {
    await shell.fails(3, /ECONNREFUSED/, `connect http://127.0.0.1:${await freePort()}/mcp`);
  });
});
