// The only code that changes a user's file. Each change is one rename or one removal, so a kill leaves no half.
import { chmod, mkdir, readdir, rename, rm, rmdir, symlink, unlink, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { whileBusy } from '../system/files';
import { Disk, lstatIfThere, type Seen, stampOf } from './disk';
import { hashOf } from './store/objects';
import type { FileVersion, Version } from './version';

export const changedJustNow = 'It has changed just now.';

/** Its name is always the same, so that one that a kill has left can be found. */
function draftOf(top: string, path: string): string {
  return join(top, posix.dirname(path), `.termspan-${hashOf(Buffer.from(path)).slice(0, 12)}.tmp`);
}

export async function removeDrafts(top: string, paths: string[]): Promise<void> {
  const disk = new Disk(top);
  for (const path of paths)
    if (await disk.isFolder(posix.dirname(path))) await rm(draftOf(top, path), { force: true });
}

/** Removes a file that is still as it was seen, and the folders that this empties if they were made since `madeSince`. */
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

/** Puts a file or a link in the place of what was seen. `bytes` are those of a file. */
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

/** A committed file keeps the permissions that it has, apart from whether it is executable. */
function modeFor({ mode, isExecutable }: FileVersion, present: Version): number | undefined {
  if (mode !== undefined || present.is !== 'file' || present.mode === undefined) return mode;
  if (isExecutable === undefined || isExecutable === ((present.mode & 0o100) !== 0)) return present.mode;
  return isExecutable ? present.mode | ((present.mode & 0o444) >> 2) | 0o100 : present.mode & ~0o111;
}

async function assertUnchanged(top: string, path: string, { stamp, version }: Seen): Promise<void> {
  const disk = new Disk(top);
  const stats = await disk.stat(path);
  if (stampOf(stats) === stamp) return;
  // Replacing one hard link of a file changes the times of the others.
  const now = stats && version.is === 'file' ? (await disk.see(path, stats)).version : undefined;
  if (now?.is !== 'file' || version.is !== 'file' || now.hash !== version.hash)
    throw new Error(changedJustNow);
}

/** It never goes through a link, which could lead out of the work tree. */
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
