import { constants, type FSWatcher, readFileSync, realpathSync, watch } from 'node:fs';
import { type FileHandle, mkdir, open, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../base/errors';
import { isWindows } from './platform';
import { isRunning } from './processes/running';

const maxTextBytes = 64 * 2 ** 20;

export async function exists(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined)) !== undefined;
}

/** Opens a regular file for `use`. A pipe is refused: waiting for its writer would hold a thread for good. */
export async function withFile<T>(
  path: string,
  use: (file: FileHandle, size: number) => Promise<T>,
): Promise<T> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new Error(`${path} is not a regular file.`);
    return await use(file, stats.size);
  } finally {
    await file.close();
  }
}

/** A file's bytes, or undefined if it does not exist. Any other failure rejects. */
export async function readBytes(path: string, maxBytes = maxTextBytes): Promise<Buffer | undefined> {
  try {
    return await withFile(path, (file, size) => {
      if (size > maxBytes) throw new Error(`${path} is larger than ${maxBytes} bytes.`);
      return file.readFile();
    });
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** A UTF-8 file's text, with its byte order mark, or undefined if it does not exist. Any other failure rejects. */
export async function readText(path: string): Promise<string | undefined> {
  const bytes = await readBytes(path);
  return bytes && new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
}

/**
 * Reads a file synchronously, so it is for short-lived commands and never for the extension host. The result is
 * undefined if the file does not exist. Any other failure throws.
 */
export function readTextSync(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Up to eight random letters and digits. They tell things apart, and are no secret. */
export function randomId(): string {
  return Math.random().toString(36).slice(2, 10);
}

/** A name for a temporary file beside `path` that no other writer has, in this process or another. */
function draftOf(path: string): string {
  return `${path}.${process.pid}-${randomId()}.tmp`;
}

/** Removes the drafts that killed writers left beside this file. */
export async function removeDeadDrafts(path: string): Promise<void> {
  const folder = dirname(path);
  for (const name of await readdir(folder)) {
    const pid = name.startsWith(`${basename(path)}.`) && /\.(\d+)-\w+\.tmp$/.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) await rm(join(folder, name), { force: true });
  }
}

/**
 * Writes a file so that a reader sees the old content or the new and never a part, even after a crash. A file
 * that already has this content is left alone, unless `evenIfSame` is set.
 */
export async function writeAtomically(
  path: string,
  content: string | Buffer,
  mode = 0o600,
  { evenIfSame = false } = {},
): Promise<void> {
  if (!evenIfSame && (await readBytes(path).catch(() => undefined))?.equals(Buffer.from(content))) return;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = draftOf(path);
  try {
    await writeFile(draft, content, { mode, flush: true });
    await whileBusy(() => rename(draft, path));
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

/**
 * Retries a file operation while the file is busy. Windows refuses to rename, link or remove a file for a
 * moment while a reader or a virus scanner holds it.
 */
export async function whileBusy<T>(action: () => Promise<T>, attempts = isWindows ? 25 : 1): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (attempts === 1 || !['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '')) throw error;
    await delay(20);
    return whileBusy(action, attempts - 1);
  }
}

/**
 * Calls `changed` with the name of each file that changes. The result is undefined if the folder is missing, or
 * if the system is out of watches.
 */
export function watchFolder(folder: string, changed: (name: string) => void): FSWatcher | undefined {
  try {
    // libuv 1.52 on Windows aborts the process for a short name such as RUNNER~1, which this expands.
    const watcher = watch(realpathSync.native(folder), { persistent: false }, (_event, name) => {
      if (name) changed(name);
    });
    return watcher.on('error', () => undefined);
  } catch {
    return undefined;
  }
}
