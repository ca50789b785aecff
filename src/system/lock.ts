import { linkSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf } from '../base/errors';
import { readIfThere } from './files';
import { isRunning } from './processes/running';

/** Takes a lock that lasts until it is released or this process ends. Nothing if another holds it. */
export function tryLock(path: string): (() => void) | undefined {
  const draft = `${path}.${process.pid}.tmp`;
  // A link appears with its content, so a lock is never seen without its holder.
  writeFileSync(draft, JSON.stringify({ version: 1, pid: process.pid }), { mode: 0o600 });
  try {
    linkSync(draft, path);
    return () => rmSync(path, { force: true });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    breakIfAbandoned(path);
    return undefined;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Breaking takes a lock of its own, or a slow breaker would remove the next holder's. */
function breakIfAbandoned(path: string): void {
  const content = readIfThere(path);
  const holder = Number(/"pid":(\d+)/.exec(content ?? '')?.[1]);
  if (content === undefined || (holder > 0 && isRunning(holder))) return;
  const unlock = tryLock(`${path}.break`);
  if (unlock && readIfThere(path) === content) rmSync(path, { force: true });
  unlock?.();
}
