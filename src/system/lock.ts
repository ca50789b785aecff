import { link, rm, stat, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { codeOf } from '../base/errors';
import { parseObject } from '../base/json';
import { draftOf, readBytes, removeDeadDrafts, whileBusy } from './files';
import { isRunning } from './processes/running';

export type Unlock = () => Promise<void>;

/** Nothing holds a lock for this long. After a restart, another process may have a dead holder's pid. */
const maxHoldMs = 10 * 60_000;

/** Takes a lock that lasts until it is released or this process ends. Nothing if another holds it. */
export async function tryLock(path: string): Promise<Unlock | undefined> {
  const draft = draftOf(path);
  // The draft's name tells this holding from the same process's next one.
  const content = JSON.stringify({
    version: 1,
    pid: process.pid,
    host: hostname(),
    id: draft.slice(-12, -4),
  });
  // A link appears with its content, so a lock is never seen without its holder.
  await writeFile(draft, content, { mode: 0o600 });
  try {
    await whileBusy(() => link(draft, path));
    return () => removeIfStill(path, content);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    await breakIfAbandoned(path);
    return undefined;
  } finally {
    await whileBusy(() => rm(draft, { force: true }));
  }
}

/** Breaking takes a lock of its own, or a slow breaker would remove the next holder's. */
async function breakIfAbandoned(path: string): Promise<void> {
  const content = await contentOf(path);
  if (content === undefined || !(await isAbandoned(path, content))) return;
  const unlock = await tryLock(`${path}.break`);
  if (!unlock) return;
  try {
    await removeIfStill(path, content);
    await removeDeadDrafts(path.replace(/\.lock$/, '')).catch(() => undefined);
  } finally {
    await unlock();
  }
}

async function isAbandoned(path: string, content: string): Promise<boolean> {
  const { pid, host = hostname() } = parseObject(content) ?? {};
  // A home folder may be shared with another machine, whose pids mean nothing here.
  if (typeof pid !== 'number' || (host === hostname() && !isRunning(pid))) return true;
  const stats = await stat(path).catch(() => undefined);
  return stats !== undefined && Date.now() - stats.mtimeMs > maxHoldMs;
}

async function removeIfStill(path: string, content: string): Promise<void> {
  if ((await contentOf(path)) === content) await whileBusy(() => rm(path, { force: true }));
}

async function contentOf(path: string): Promise<string | undefined> {
  return (await whileBusy(() => readBytes(path)))?.toString();
}
