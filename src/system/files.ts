import {
  type FSWatcher,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf } from '../base/errors';
import { isWindows } from './platform';

/** A UTF-8 file's text, with its byte order mark. Nothing if it does not exist; any other failure rejects. */
export async function readText(path: string): Promise<string | undefined> {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await readFile(path));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** For a file that may be missing or unreadable with no harm done. */
export function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** A reader sees the old content or the new, never a part. An unchanged file is left alone. */
export function writeAtomically(path: string, content: string, mode = 0o600): void {
  if (readIfThere(path) === content) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode });
    replace(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Windows refuses a rename for a moment while a reader or a virus scanner holds either file. */
export function replace(from: string, to: string, attempts = isWindows ? 10 : 1, rename = renameSync): void {
  try {
    rename(from, to);
  } catch (error) {
    if (attempts === 1 || !['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '')) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    replace(from, to, attempts - 1, rename);
  }
}

/** Tells the name of each file that changes. Nothing if the folder is missing, or the system is out of watches. */
export function watchFolder(folder: string, changed: (name: string) => void): FSWatcher | undefined {
  try {
    // libuv 1.52 on Windows aborts the process for a short name such as RUNNER~1, which this expands.
    return watch(
      realpathSync.native(folder),
      { persistent: false },
      (_event, name) => name && changed(name),
    ).on('error', () => undefined);
  } catch {
    return undefined;
  }
}
