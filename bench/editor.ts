import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../scripts/wait';
import { commandLine } from '../src/system/shells';
import { heldMB, watchPauses } from './host-probes';
import { median, race, report } from './measure';
import { giveWay } from './priority';

/** The editor's own figure takes in other extensions that it loads in the same turn, so ours is given beside it. */
async function activation(window) {
  const loading = await window.run(() => {
    const marks = globalThis.MonacoPerformanceMarks.getMarks();
    const at = (edge) =>
      marks.find(({ name }) => name.endsWith(`/${edge}LoadExtensionCode/termspan.termspan`)).startTime;
    return at('did') - at('will');
  });
  const logged = new RegExp(`Activated in ([\\d.]+) ms by process ${window.driver.pid}\\.`);
  const [, call] = await waitFor('the log', () => logged.exec(window.log()));
  await window.command('workbench.action.showRuntimeExtensions');
  const row = window.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Termspan' });
  const [, shown] = /Activation: (\d+)ms/.exec(await row.first().innerText());
  await window.reset();
  return { own: loading + Number(call), shown: Number(shown) };
}

async function benchActivation(window) {
  const starts = [await activation(window)];
  report("Activation, at a new profile's first start", starts[0].own, 'ms', { most: 50 });
  while (starts.length < 5) starts.push(await window.reload().then(() => activation(window)));
  report('Activation, over five starts', median(starts.map(({ own }) => own)), 'ms', { most: 50 });
  report('The same, as Running Extensions shows it', median(starts.map(({ shown }) => shown)), 'ms');
}

export async function benchEditor({ editor, window }) {
  await benchActivation(window);

  const file = join(editor.profile.root, 'figures');
  const terminal = await window.terminal({ cwd: join(__dirname, '..') });
  await terminal.send(commandLine('bash', [process.execPath, '--import=tsx', 'bench/in-terminal.ts', file]));
  const { starts, memory, calls, listBytes } = await waitFor(
    'the figures',
    () => JSON.parse(readFileSync(file, 'utf8')),
    180_000,
  );
  report('Shim, spawn to `tools/list`', starts.shim, 'ms', {
    against: '`node -e 0`',
    base: starts.node,
    most: 1.4,
  });
  report("A hook's process", starts.hook, 'ms', { against: '`node -e 0`', base: starts.node, most: 1.5 });
  report('Shim memory after 100 calls', memory.shim, 'MiB', {
    against: 'idle Node',
    base: memory.node,
    most: 1.25,
  });
  report('A call through shim and socket', calls.shim, 'ms', {
    against: 'line echo',
    base: calls.echo,
    most: 5,
  });
  report('The lean `tools/list`, with no tmux server', listBytes.lean / 1000, 'KB', { most: 12 });
  report("The tmux tools in the editor's `tools/list`", listBytes.tmux / 1000, 'KB', { most: 32 });

  const [agent, bare] = [await window.agent(), await window.terminal()];
  const runs = await race(60, {
    ours: () => agent.call('run_in_terminal', { command: 'true' }),
    bare: () =>
      window.run(async (api, pid) => {
        const pids = await Promise.all(api.window.terminals.map((one) => one.processId));
        const began = performance.now();
        const mine = api.window.terminals[pids.indexOf(pid)].shellIntegration.executeCommand('true');
        await new Promise((resolve) => {
          const listener = api.window.onDidEndTerminalShellExecution(
            ({ execution }) => execution === mine && resolve(listener.dispose()),
          );
        });
        return performance.now() - began;
      }, bare.pid),
  });
  report('`run_in_terminal` of `true`', runs.ours, 'ms', {
    against: '`executeCommand`',
    base: runs.bare,
    most: 2,
  });

  const { terminal: flooded } = await agent.call('run_in_terminal', { command: 'seq 1000' });
  await giveWay(Number(flooded.slice(1)));
  const before = await heldMB(window);
  const longestPause = await watchPauses(window);
  const flood = await agent.call(
    'run_in_terminal',
    { command: `yes ${'x'.repeat(99)} | head -c 100000000`, timeout: 600 },
    { timeout: 700_000 },
  );
  if (flood.running) throw new Error('The flood did not end.');
  report('100 MB of output: our longest pause', await longestPause(), 'ms', { most: 25 });
  report('100 MB of output: retained', Math.max(0, (await heldMB(window)) - before), 'MB', { most: 5 });
  await window.reset();
}
