import { randomUUID } from 'node:crypto';
import { realpath, rename, rm, rmdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { exists, whileBusy } from '../system/files';
import { GitError, isGitFailure } from './errors';
import type { Git } from './git';
import { worktreeHome } from './layout';
import { readHead } from './status';
import { commitNamed } from './trees';

export interface Worktree {
  path: string;
  branch: string;
  /** The checkout that the worktree was made from. `base` is the branch that this checkout had then. */
  from: string;
  base?: string;
  /** Whether the branch was created for this worktree. */
  isNewBranch: boolean;
}

/** The local branches, and those that only a remote has, the most recently used first. */
export async function branchesOf(git: Git, top: string): Promise<string[]> {
  const output = await git.read(
    top,
    'for-each-ref',
    '--format=%(refname)',
    '--sort=-committerdate',
    'refs/heads',
    'refs/remotes',
  );
  const names = String(output)
    .split('\n')
    .map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ''));
  return [...new Set(names)].filter((name) => name !== '' && name !== 'HEAD');
}

/**
 * Each checkout of a repository, the main one first. This is no confined read, so use it only at the user's request.
 */
export async function checkoutsOf(git: Git, top: string): Promise<{ path: string; branch?: string }[]> {
  const blocks = String(await git.change(top, 'worktree', 'list', '--porcelain')).split('\n\n');
  const found = await Promise.all(
    blocks.map(async (block) => {
      const listed = /^worktree (.+)/.exec(block)?.[1];
      if (!listed || /^bare$/m.test(block)) return [];
      // For a submodule, git lists the git folder in place of the checkout, so git is asked where that checkout is.
      const isGitFolder = !(await exists(join(listed, '.git'))) && (await exists(join(listed, 'HEAD')));
      const own = isGitFolder
        ? String(await git.change(top, `--git-dir=${listed}`, 'rev-parse', '--show-toplevel')).trim()
        : listed;
      const path = await realpath(own).catch(() => undefined);
      return path ? { path, branch: /^branch refs\/heads\/(.+)/m.exec(block)?.[1] } : [];
    }),
  );
  return found.flat();
}

/**
 * Makes a worktree on a branch. The branch is created unless it exists here or on one remote. A failure leaves nothing
 * behind.
 */
export async function addWorktree(git: Git, from: string, branch: string): Promise<Worktree> {
  const invalid = new GitError('failed', `"${branch}" is not a valid branch name. Choose another.`);
  if (/^-|@\{/.test(branch)) throw invalid;
  await git.read(from, 'check-ref-format', '--branch', branch).catch((error: unknown) => {
    throw isGitFailure(error, 'failed') ? invalid : error;
  });
  const head = await readHead(git, from);
  const isNewBranch = !(await commitNamed(git, from, `refs/heads/${branch}`));
  const isKnown = !isNewBranch || (await branchesOf(git, from)).includes(branch);
  if (!isKnown && !head.commit) throw new GitError('failed', `${from} has no commit yet. Make one first.`);
  const holder = (await checkoutsOf(git, from)).find((checkout) => checkout.branch === branch);
  if (holder)
    throw new GitError(
      'failed',
      `The branch ${branch} is checked out in ${holder.path}. Work there, or choose another.`,
    );
  const { folder, prefix } = await worktreeHome(from);
  const name = join(folder, prefix + branch.replace(/[/"<>|]/g, '-'));
  let path = name;
  for (let number = 2; await exists(path); number++) path = `${name}-${number}`;
  const tree = { path, branch, from, base: head.branch, isNewBranch };
  try {
    const args = isKnown ? ['--', path, branch] : ['-b', branch, '--', path];
    await git.change(from, 'worktree', 'add', ...args);
  } catch (error) {
    // When a hook fails, git keeps both the worktree and the branch, so they are removed here. That is safe for a
    // branch that another worktree has taken meanwhile, since git refuses to delete it.
    const isThere = (await readHead(git, path).catch(() => undefined))?.branch === branch;
    if (isThere && !/already (exists|checked|used)/.test(String(error)))
      await removeWorktree(git, tree).catch(() => undefined);
    if (isNewBranch) await git.change(from, 'branch', '--delete', '--', branch).catch(() => undefined);
    await rmdir(folder).catch(() => undefined);
    throw error;
  }
  return { ...tree, path: await realpath(path) };
}

/** The place in a worktree that corresponds to a folder of the checkout that it was made from. */
export async function placeIn({ path, from }: Worktree, folder: string): Promise<string> {
  const same = join(path, relative(from, await realpath(folder)));
  return (await exists(same)) ? same : path;
}

/**
 * Removes a worktree with all that it holds. `from` is any other checkout of its repository. If this rejects, nothing
 * has been removed. Gives the path of the folder with the files that could not be deleted, if there are any.
 */
export async function removeWorktree(
  git: Git,
  { from, path }: Pick<Worktree, 'from' | 'path'>,
): Promise<string | undefined> {
  // The folder is moved aside so that git deletes none of its files. On Windows git follows junctions, and it gives up
  // half-way at a file that is in use.
  const aside = `${path}.removed-${randomUUID().slice(0, 8)}`;
  await whileBusy(() => rename(path, aside));
  await git.change(from, 'worktree', 'remove', '--force', '--', path).catch(async (error: unknown) => {
    await rename(aside, path);
    throw error;
  });
  await rm(aside, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  if (dirname(path).endsWith('.worktrees')) await rmdir(dirname(path)).catch(() => undefined);
  return (await exists(aside)) ? aside : undefined;
}
