import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** The sockets in tmux's own folder for this user. A server that has ended leaves its socket there. */
export async function ownSockets(): Promise<string[]> {
  const folder = join(process.env.TMUX_TMPDIR || '/tmp', `tmux-${process.getuid?.()}`);
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries.filter((entry) => entry.isSocket()).map(({ name }) => join(folder, name));
}
