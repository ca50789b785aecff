// The only code that changes a user's file. Each change is one rename or one removal, so a process that is killed
// leaves no file half written.
import { chmod, mkdir, readdir, rename, rm, rmdir, symlink, unlink, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { whileBusy } from '../system/files';
import { Disk, lstatIfThere, type Seen, stampOf } from './disk';
import { hashOf } from './store/objects';
import type { FileVersion, Version } from './version';

export const changedJustNow = 'It has changed just now.';

/**
 * The temporary file for a path. Its name is always the same, so that a draft left by a killed process can be found.
 */
function draftOf(top: string, path: string): string {
  return join(top, posix.dirname(path), `.termspan-${hashOf(Buffer.from(path)).slice(0, 12)}.tmp`);
}

export async function removeDrafts(top: string, paths: string[]): Promise<void> {
  const disk = new Disk(top);
  for (const path of paths)
    if (await disk.isFolder(posix.dirname(path))) await rm(draftOf(top, path), { force: true });
}

/**
 * Removes a file, provided that it is still as it was seen. Folders that this leaves empty are removed too, if they
 * were made after `madeSince`.
 */
export async function removeFile(top: string, path: string, seen: Seen, madeSince: number): Promise<void> {
  await assertUnchanged(top, path, seen);
  await whileBusy(() => unlink(join(top, path)));
  for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
    const isNew = Math.floor((await lstatIfThere(join(top, folder)))?.birthtimeMs ?? 0) > madeSince;
    if (!isNew) return;
    const isRemoved = await rmdir(join(top, folder)).then(
      () => true,
      () => false,
    );
    if (!isRemoved) return;
  }
}

/** Replaces what was seen at a path with a file or a link. `bytes` is the content, if the version is a file. */
export async function writeVersion(
  top: string,
  path: string,
  seen: Seen,
  version: Extract<Version, { is: 'file' | 'link' }>,
  bytes: Buffer | undefined,
): Promise<void> {
  const file = join(top, path);
  const draft = draftOf(top, path);
  if (version.is === 'file' && (!bytes || hashOf(bytes) !== version.hash))
    throw new Error('Its earlier content is no longer stored.');
  await makeFolder(top, posix.dirname(path));
  try {
    await rm(draft, { force: true });
    if (version.is === 'link') await symlink(Buffer.from(version.target, 'latin1'), draft);
    else {
      const mode = modeFor(version, seen.version);
      await writeFile(draft, bytes ?? '', {
        flag: 'wx',
        flush: true,
        mode: mode ?? (version.isExecutable ? 0o777 : 0o666),
      });
      if (mode !== undefined) await chmod(draft, mode);
    }
    if ((await lstatIfThere(file))?.isDirectory()) await removeEmptyFolders(file);
    await assertUnchanged(top, path, seen);
    await whileBusy(() => rename(draft, file));
  } finally {
    await rm(draft, { force: true });
  }
}

/**
 * The permissions to write. Git knows only whether a committed file is executable, so its other permissions are taken
 * from the `present` file.
 */
function modeFor({ mode, isExecutable }: FileVersion, present: Version): number | undefined {
  if (mode !== undefined || present.is !== 'file' || present.mode === undefined) return mode;
  if (isExecutable === undefined || isExecutable === ((present.mode & 0o100) !== 0)) return present.mode;
  return isExecutable ? present.mode | ((present.mode & 0o444) >> 2) | 0o100 : present.mode & ~0o111;
}

async function assertUnchanged(top: string, path: string, { stamp, version }: Seen): Promise<void> {
  const disk = new Disk(top);
  const stats = await disk.stat(path);
  if (stampOf(stats) === stamp) return;
  // The stamp can change while the content stays the same: replacing one hard link changes the times of the others.
  const now = stats && version.is === 'file' ? (await disk.see(path, stats)).version : undefined;
  if (now?.is !== 'file' || version.is !== 'file' || now.hash !== version.hash)
    throw new Error(changedJustNow);
}

/** Makes a folder and those above it. It refuses to go through a link, which could lead out of the work tree. */
export async function makeFolder(top: string, folder: string): Promise<void> {
  if (folder === '.') return;
  await makeFolder(top, posix.dirname(folder));
  const stats = await lstatIfThere(join(top, folder));
  if (!stats) await mkdir(join(top, folder));
  else if (!stats.isDirectory()) throw new Error(`${folder} is no longer a folder.`);
}

async function removeEmptyFolders(folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true });
  if (!entries.every((entry) => entry.isDirectory()))
    throw new Error(`A folder with other files is in its place, in ${dirname(folder)}.`);
  for (const { name } of entries) await removeEmptyFolders(join(folder, name));
  await rmdir(folder);
}
