// A new worktree has only what is committed. This file finds and copies the ignored files that a project also needs.
import { constants } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Git } from '../../git/git';
import { readStatus } from '../../git/status';
import { namesIn } from '../../git/trees';
import { readBytes } from '../../system/files';
import { within } from '../checkpoint';
import { Disk, isOrdinaryPath } from '../disk';
import { forEachInParallel } from '../parallel';
import { makeFolder } from '../restore';

export const includeFile = '.worktreeinclude';
const maxIncluded = 200_000;

/**
 * Copies the ignored files that .worktreeinclude names, in the syntax of .gitignore. Gives the files that were left out
 * because the new worktree does not ignore them, and so would commit them. Nothing if there is no .worktreeinclude.
 */
export async function copyIncluded(
  git: Git,
  from: string,
  to: string,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const list = await readBytes(join(from, includeFile));
  if (!list) return undefined;
  if (list.includes(0))
    throw new Error(`${join(from, includeFile)} is not UTF-8, so git cannot read it. Save it as UTF-8.`);
  const named = await git.change(
    from,
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    `--exclude-from=${includeFile}`,
  );
  const isIgnored = within((await readStatus(git, from)).ignored);
  const paths = namesIn(named)
    .filter(isIgnored)
    .map((path) => path.replace(/\/$/, ''))
    .filter(isOrdinaryPath);
  if (paths.length > maxIncluded)
    throw new Error(
      `${includeFile} names more than ${maxIncluded} files. Have termspan.worktreeSetup install them instead.`,
    );
  for (const folder of new Set(paths.map((path) => posix.dirname(path)))) await makeFolder(to, folder);
  const disk = new Disk(to);
  const copy = async (path: string): Promise<void> => {
    // A file that the branch has committed is not overwritten.
    if (signal.aborted || (await disk.stat(path))) return;
    const how = { recursive: true, force: false, verbatimSymlinks: true, preserveTimestamps: true };
    await cp(join(from, path), join(to, path), { ...how, mode: constants.COPYFILE_FICLONE });
  };
  await forEachInParallel(paths, copy);
  signal.throwIfAborted();
  const copied = new Set(paths);
  const exposed = (await readStatus(git, to)).untracked.filter((path) => copied.has(path.replace(/\/$/, '')));
  for (const path of exposed) await rm(join(to, path), { recursive: true });
  return exposed;
}

/** The ignored files and folders of a checkout, those nearest the top first. */
export async function ignoredIn(git: Git, top: string): Promise<string[]> {
  const depth = (path: string): number => path.replace(/\/$/, '').split('/').length;
  const { ignored } = await readStatus(git, top);
  return ignored.filter((path) => posix.basename(path) !== '.DS_Store').sort((a, b) => depth(a) - depth(b));
}
