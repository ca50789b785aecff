import { realpath, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { GitError, isGitFailure } from './errors';
import type { Git } from './git';

/** Makes a worktree on a new branch, beside the repository, and gives the place in it that `cwd` has here. */
export async function addWorktree(git: Git, cwd: string, branch: string): Promise<string> {
  const top = await git.topOf(cwd);
  await git.read(top, 'check-ref-format', '--branch', branch).catch((error: unknown) => {
    if (!isGitFailure(error, 'failed')) throw error;
    throw new GitError('failed', `"${branch}" is not a valid branch name. Choose another.`);
  });
  const tree = join(`${top}.worktrees`, branch.replaceAll('/', '-'));
  await git.change(top, 'worktree', 'add', '-b', branch, '--', tree);
  const samePlace = join(tree, relative(top, await realpath(cwd)));
  return (await stat(samePlace).catch(() => undefined)) ? samePlace : tree;
}
