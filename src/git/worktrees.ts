import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { GitError, isGitFailure } from './errors';
import type { Git } from './git';
import { commonFolderOf } from './layout';

export interface Worktree {
  /** The checkout that it was made from. */
  from: string;
  path: string;
  branch: string;
  /** The place in it that corresponds to the folder that was given. */
  cwd: string;
}

/** Makes a worktree on a new branch. It goes beside the main checkout, also when `cwd` is in another worktree. */
export async function addWorktree(git: Git, cwd: string, branch: string): Promise<Worktree> {
  const from = await git.topOf(cwd);
  await git.read(from, 'check-ref-format', '--branch', branch).catch((error: unknown) => {
    if (!isGitFailure(error, 'failed')) throw error;
    throw new GitError('failed', `"${branch}" is not a valid branch name. Choose another.`);
  });
  const common = await commonFolderOf(from);
  const main = basename(common) === '.git' ? dirname(common) : from;
  const path = join(`${main}.worktrees`, branch.replaceAll('/', '-'));
  await git.change(from, 'worktree', 'add', '-b', branch, '--', path);
  const samePlace = join(path, relative(from, await realpath(cwd)));
  return { from, path, branch, cwd: (await stat(samePlace).catch(() => undefined)) ? samePlace : path };
}

/** Removes a worktree that was never used, with its branch. Git refuses if either holds anything new. */
export async function takeBackWorktree(git: Git, { from, path, branch }: Worktree): Promise<void> {
  await git.change(from, 'worktree', 'remove', '--', path);
  await git.change(from, 'branch', '--delete', '--', branch);
}
