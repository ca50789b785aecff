import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../scripts/wait';
import { systemProcesses } from '../../src/system/processes/system';

export async function leftovers({ editor, window }) {
  const { runtime, home } = editor.profile;
  const agent = await window.agent();
  await agent.call('set_session_title', { title: 'Last' });
  await agent.call('list_panes');
  await window.reset();
  // The editor keeps the shells of a window that closed or reloaded for hours, with their agents still running.
  for (const pid of await editor.processes()) {
    const info = await systemProcesses().get(pid);
    if (info?.name === 'bash' && info.tty) process.kill(pid, 'SIGHUP');
  }
  await waitFor(
    'the shells to end',
    async () =>
      !(await Promise.all((await editor.processes()).map((pid) => systemProcesses().get(pid)))).some(
        (info) => info?.tty,
      ),
  );
  await window.page.close({ runBeforeUnload: true });
  const files = (folder) =>
    readdirSync(folder, { recursive: true }).filter((name) => !statSync(join(folder, name)).isDirectory());
  await waitFor('nothing to be left', async () => {
    const commands = await Promise.all(
      (await editor.processes()).map(async (pid) => (await systemProcesses().get(pid))?.argv.join(' ')),
    );
    const ours = commands.filter((line) => /termspan\.js|tmux-helper|^\/bin\/sh -s$/.test(line));
    const temporary = files(join(home, '.termspan')).filter((name) => name.includes('.tmp'));
    assert.deepEqual([...ours, ...files(runtime), ...temporary], []);
    return true;
  });
  return 'no process, socket or temporary file is left';
}
