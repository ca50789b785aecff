import { existsSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { waitFor } from '../scripts/wait';

/** A hundred real agents would not fit in memory. This shell goes by Claude Code's name. It gives what runs its real hook. */
export async function standInAgent(window, cwd?) {
  const program = join(window.editor.profile.root, 'claude');
  if (!existsSync(program)) symlinkSync(realpathSync('/bin/sh'), program);
  const script = 'while read -r line; do echo "$line" | "$HOME/.termspan/bin/termspan" hook claude; done';
  const terminal = await window.terminal({
    shellPath: program,
    shellArgs: ['-c', script],
    ready: false,
    cwd,
  });
  const hook = (hook_event_name, more = {}) =>
    terminal.send(JSON.stringify({ hook_event_name, session_id: terminal.id, ...more }));
  await waitFor(
    'its row',
    () => window.log().includes(`claude in ${terminal.id}`) || hook('SessionStart').then(() => delay(200)),
  );
  return hook;
}
