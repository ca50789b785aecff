import { rm, stat, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { codeOf } from '../base/errors';
import { parseObject } from '../base/json';
import { readBytes, removeDeadDrafts, whileBusy } from './files';
import { isRunning } from './processes/running';

export type Unlock = () => Promise<void>;

/** Nothing holds a lock for this long. After a restart, another process may have a dead holder's pid. */
const maxHoldMs = 10 * 60_000;
/** The pid of another machine that shares the home folder means nothing here. A Mac's name changes with its network. */
const maxForeignMs = 2 * 60_000;
/** A lock is empty between its creation and its first write, and stays so if its maker is killed just then. */
const maxEmptyMs = 5_000;

/** Takes a lock that lasts until it is released or this process ends. Nothing if another holds it. */
export async function tryLock(path: string): Promise<Unlock | undefined> {
  // The id tells this holding from the same process's next one.
  const id = Math.random().toString(36).slice(2, 10);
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

/** Breaking takes a lock of its own, or a slow breaker would remove the next holder's. */
async function breakIfAbandoned(path: string): Promise<void> {
  const content = await contentOf(path);
  if (content === undefined || !(await isAbandoned(path, content))) return;
  const unlock = await tryLock(`${path}.break`);
  if (!unlock) return;
  try {
    // Another breaker may have been first, and the next holder's lock may be empty too.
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
