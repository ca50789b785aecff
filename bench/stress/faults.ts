import assert from 'node:assert/strict';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../scripts/wait';
import { systemProcesses } from '../../src/system/processes/system';
import { startTmux } from '../../test/support/tmux';

export async function faults({ editor, window, model }) {
  const { runtime, home, env } = editor.profile;
  const agent = await window.agent();
  await agent.tools();
  // The window may be writing a row into it at that moment.
  await waitFor('the folder to go', () => (rmSync(runtime, { recursive: true }), true));
  await agent.call('set_session_title', { title: 'Still here' });
  await waitFor('the endpoint', window.endpoint);
  await (await window.agent()).call('list_terminals');

  const server = startTmux(undefined, { sockets: env.TMUX_TMPDIR });
  const waiter = () =>
    waitFor('the waiter', async () =>
      (await systemProcesses().named(/^tmux/)).find(({ argv }) => argv.includes(`stress-${process.pid}`)),
    );
  for (const [victim, reason] of [
    [({ parent }) => parent, /helper process ended/],
    [() => Number(server.value('%0', 'pid')), /server/],
  ]) {
    const failed = agent.fails('wait_for_channel', { channel: `stress-${process.pid}` }, reason);
    process.kill(victim(await waiter()), 'SIGKILL');
    await failed;
  }
  assert.deepEqual((await agent.call('list_panes')).result, []);

  const doomed = await window.terminal();
  const running = agent.call('run_in_terminal', { terminal: doomed.id, command: 'sleep 600' });
  await waitFor(
    'the command',
    async () => (await agent.call('read_terminal', { terminal: doomed.id })).commands.length,
  );
  await doomed.with((terminal) => terminal.dispose());
  assert.match((await running).note, /terminal has closed/);

  // A file in the folder's place refuses writes even from root, which no permission bits do.
  const own = join(home, '.termspan');
  renameSync(own, `${own}.aside`);
  writeFileSync(own, '');
  await window.reload();
  await window.page
    .locator('.statusbar-item .codicon-warning + *, .statusbar-item.error-kind')
    .first()
    .waitFor();
  assert.match(window.log(), /launcher cannot be written/);
  await agent.call('list_terminals');
  const asked = model.requests.length;
  await (await window.terminal()).send('claude -p hello');
  await waitFor('Claude Code to start', () => model.requests.length > asked);
  rmSync(own);
  renameSync(`${own}.aside`, own);
  await window.reload();
  return 'each gave recovery or one clear error, and a terminal and Claude Code still started';
}
