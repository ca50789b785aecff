import { rm, stat, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { codeOf } from '../base/errors';
import { parseObject } from '../base/json';
import { randomId, readBytes, removeDeadDrafts, whileBusy } from './files';
import { isRunning } from './processes/running';

export type Unlock = () => Promise<void>;

/**
 * No process holds a lock for this long. The limit is needed because, after a restart, another process may have
 * a dead holder's pid.
 */
const maxHoldMs = 10 * 60_000;
/**
 * The limit for a lock with another host name, whose pid cannot be checked here. It may be from a machine that
 * shares the home folder, or from this Mac, whose name changes with its network.
 */
const maxForeignMs = 2 * 60_000;
/** A lock is empty between its creation and its first write, and stays so if its maker is killed just then. */
const maxEmptyMs = 5_000;

/** Takes a lock that lasts until it is released or this process ends. The result is undefined if the lock is held. */
export async function tryLock(path: string): Promise<Unlock | undefined> {
  // The id tells this lock apart from a later one that the same process takes.
  const id = randomId();
  const content = JSON.stringify({ version: 1, pid: process.pid, host: hostname(), id });
  try {
    await whileBusy(() => writeFile(path, content, { flag: 'wx', mode: 0o600 }));
    return () => removeIfStill(path, content);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    await breakIfAbandoned(path);
    return undefined;
  }
}

/**
 * Removing an abandoned lock needs a lock of its own. Otherwise a slow process could remove the next holder's
 * lock.
 */
async function breakIfAbandoned(path: string): Promise<void> {
  const content = await contentOf(path);
  if (content === undefined || !(await isAbandoned(path, content))) return;
  const unlock = await tryLock(`${path}.break`);
  if (!unlock) return;
  try {
    // Check again: another process may have removed the lock first, and the next holder's lock may be empty too.
    if (await isAbandoned(path, content)) await removeIfStill(path, content);
    await removeDeadDrafts(path.replace(/\.lock$/, '')).catch(() => undefined);
  } finally {
    await unlock();
  }
}

async function isAbandoned(path: string, content: string): Promise<boolean> {
  const { pid, host = hostname() } = parseObject(content) ?? {};
  const isFromHere = typeof pid === 'number' && host === hostname();
  if (isFromHere && !isRunning(pid)) return true;
  const stats = await stat(path).catch(() => undefined);
  const ageMs = stats ? Date.now() - stats.mtimeMs : 0;
  if (typeof pid !== 'number') return ageMs > maxEmptyMs;
  return ageMs > (isFromHere ? maxHoldMs : maxForeignMs);
}

async function removeIfStill(path: string, content: string): Promise<void> {
  if ((await contentOf(path)) === content) await whileBusy(() => rm(path, { force: true }));
}

async function contentOf(path: string): Promise<string | undefined> {
  return (await whileBusy(() => readBytes(path)))?.toString();
}
