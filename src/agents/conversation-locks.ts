import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';

const recentMs = 3_000;
const maxLocks = 500;

/** The id of the conversation that has just been opened. If several have, it is not known whose is whose. */
export async function justOpened(folder: string, now = Date.now()): Promise<string | undefined> {
  const names = await readdir(folder).catch(() => []);
  const recent: string[] = [];
  // The ids begin with their time, so the last are the newest.
  for (const name of names.sort().slice(-maxLocks)) {
    const id = /^(\w[\w-]*)\.lock$/.exec(name)?.[1];
    const stats = await stat(join(folder, name)).catch(() => undefined);
    if (id && stats && now - stats.mtimeMs < recentMs) recent.push(id);
  }
  return recent.length === 1 ? recent[0] : undefined;
}
