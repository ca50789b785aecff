import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { dist } from '../../scripts/places';
import { Home } from '../../src/install/home';
import { install } from '../../src/install/install';
import { windowsProgram } from '../../src/system/platform';
import { foregroundOf } from '../../src/system/processes/foreground';
import { systemProcesses } from '../../src/system/processes/system';
import { livenessOf } from '../../src/system/processes/table';
import { runProgram } from '../../src/system/run';
import { systemTitleWriter } from '../../src/system/title-writer';
import { connectClient } from '../support/clients';
import { fakeWindow } from '../support/fake-window';
import { afterTest, cleansUp, onWindows, scratchFolder, waitFor } from '../support/scratch';

function onRealWindows() {
  cleansUp();
  const table = systemProcesses(dist);
  const node = `"${process.execPath}"`;

  /** A cmd.exe in a hidden console of its own, as a terminal's shell is, in a window that has it as a terminal. */
  async function terminal() {
    const folder = scratchFolder();
    const home = new Home(join(folder, 'my home'));
    const runtimeFolder = join(folder, 'run');
    await install(home, { dist, release: version, runtime: process.execPath, runtimeFolder });
    const window = await fakeWindow(runtimeFolder);
    const env = {
      PATH: home.bin,
      PATHEXT: '.EXE;.CMD',
      USERPROFILE: home.user,
      ComSpec: windowsProgram('cmd'),
    };
    const shell = spawn(windowsProgram('cmd'), ['/d', '/q', '/k'], { cwd: folder, env, windowsHide: true });
    Object.assign(window.terminal, await table.get(shell.pid));
    afterTest(async () => {
      const end = async (pid) => {
        for (const child of await table.children(pid)) await end(child.pid);
        if (await table.get(pid)) process.kill(pid);
      };
      await end(shell.pid);
    });
    return { folder, home, env, window, shell, type: (line) => shell.stdin.write(`${line}\r\n`) };
  }

  it('traces a script to its shell, through the launcher', async () => {
    const { window, type, folder, home } = await terminal();
    type('termspan title "From cmd"');
    await waitFor('the title', () => window.titles.length);
    assert.deepEqual(
      [window.titles, window.caller.terminal, window.caller.cwd],
      [['From cmd'], 't1', folder],
    );
    assert.match(readFileSync(join(home.bin, 'termspan'), 'utf8'), /^#!\/bin\/sh\n[^\r]*termspan\.js/);
  });

  it("traces an agent's server and its hook to the agent, and serves no caller from elsewhere", async () => {
    const { window, home, env, folder, type } = await terminal();
    const { command, args } = home.launcher;
    const outsider = spawn(command, [...args, 'mcp'], { env });
    afterTest(() => outsider.stdin.end());
    await (
      await connectClient(outsider.stdout, outsider.stdin)
    ).fails('set_session_title', { title: 'x' }, /cannot tell which/);
    const call = { name: 'set_session_title', arguments: { title: 'Agent' } };
    const hello = {
      protocolVersion: '2025-11-25',
      capabilities: {},
      clientInfo: { name: 'codex', version: '1' },
    };
    const lines = [
      ['initialize', hello],
      ['tools/call', call],
    ].map(([method, params], id) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    writeFileSync(
      join(folder, 'codex.js'),
      `const start = (...more) => require('child_process').spawn(${JSON.stringify(command)}, [...${JSON.stringify(args)}, ...more]);
       start('mcp').stdin.write(${JSON.stringify(lines.join(''))});
       start('hook', 'codex').stdin.end('{"hook_event_name":"Stop"}');`,
    );
    type(`${node} "${join(folder, 'codex.js')}"`);
    await waitFor('the call and the hook', () => window.titles.length && window.controls.length);
    for (const { terminal: id, agent } of [window.caller, window.controls[0].caller])
      assert.deepEqual([id, agent.kind], ['t1', 'codex']);
  });

  it('sets the title of a console from outside', async () => {
    const { shell, type, folder } = await terminal();
    const writer = systemTitleWriter(dist);
    const title = '◐ 日本語 "a" & %PATH%';
    assert.deepEqual([await writer.isAvailable(), await writer.write(shell, ['First', title])], [true, true]);
    // Node's process.title is the title of its console.
    writeFileSync(join(folder, 'read.js'), "require('fs').writeFileSync('title', process.title)");
    type(`${node} read.js`);
    assert.ok(
      (await waitFor('the title', () => readFileSync(join(folder, 'title'), 'utf8'))).includes(title),
    );
    assert.equal(await writer.write({ pid: 2 ** 30 - 4 }, ['x']), false);
  });

  it('calls a shell busy while it has a child, and a process gone once it has ended', async () => {
    const { shell, type, folder } = await terminal();
    assert.equal((await foregroundOf(table, shell.pid)).shell, 'cmd');
    writeFileSync(join(folder, 'wait.js'), 'setInterval(() => 0, 1000)');
    type(`${node} wait.js "a b"`);
    const running = await waitFor('the program', async () => {
      const { process: info } = await foregroundOf(table, shell.pid);
      return info?.argv.length > 1 && info;
    });
    assert.deepEqual([running.argv.slice(1), await table.cwd(running.pid)], [['wait.js', 'a b'], folder]);
    process.kill(running.pid);
    await waitFor('the prompt', async () => (await foregroundOf(table, shell.pid)).shell);
    assert.equal(await livenessOf(table, running), 'gone');
  });

  it('traces an orphaned sh.exe, as Git Bash leaves a script, by its console', async () => {
    const { shell, type, folder } = await terminal();
    copyFileSync(process.execPath, join(folder, 'sh.exe'));
    writeFileSync(
      join(folder, 'wait.js'),
      "require('fs').writeFileSync('pid', String(process.pid)); setInterval(() => 0, 1000)",
    );
    type(`"${windowsProgram('cmd')}" /d /c start /b sh.exe wait.js`);
    const pid = Number(await waitFor('the script', () => readFileSync(join(folder, 'pid'), 'utf8')));
    afterTest(() => process.kill(pid));
    await waitFor('its parent to end', async () => !(await table.get((await table.get(pid)).parent)));
    assert.equal((await table.ancestry(pid))[1]?.pid, shell.pid);
  });

  it('runs a .cmd file with its arguments whole, and no program from the working directory', async () => {
    const folder = join(scratchFolder(), 'a b');
    mkdirSync(folder);
    writeFileSync(join(folder, 'agent.cmd'), `@${node} -p process.argv[1] %*\r\n`);
    const run = (program) => runProgram({ program, args: ['C:\\a b & c'], cwd: folder, timeoutMs: 30_000 });
    assert.equal((await run(join(folder, 'agent.cmd'))).stdout.trim(), 'C:\\a b & c');
    assert.match((await run('agent')).stderr, /not on PATH/);
  });
}

if (onWindows) describe('Windows itself', onRealWindows);
