// Merges a worktree. This code runs the repository's hooks, so it is only for what the user has asked for.
import { basename, join } from 'node:path';
import { messageOf } from '../../base/errors';
import { listed } from '../../base/prose';
import type { Git } from '../../git/git';
import { gitFolderOf } from '../../git/layout';
import { readHead } from '../../git/status';
import { commitNamed, mergeBase, namesIn } from '../../git/trees';
import { exists } from '../../system/files';
import { Disk } from '../disk';
import { assertAsTold, changedIn, type WorktreeState } from './finishing';
import { ignoredIn } from './includes';

export type Merged = { is: 'merged' } | { is: 'conflict'; paths: string[] };

/** What git keeps in its folder while an operation is unfinished, each with that operation's name. */
const operationFiles = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/**
 * Why the worktree cannot be merged now, if there is a reason. Its own merge that has stopped at a conflict is no
 * obstacle, since that can be continued.
 */
export async function obstacleTo(
  git: Git,
  { tree, target, tip, repositories, uncommitted }: WorktreeState,
): Promise<string | undefined> {
  const checkout = `The checkout ${basename(target.path)}`;
  if (!target.branch) return `${checkout} is on no branch. Check one out there first.`;
  const base = tree.base && (await commitNamed(git, target.path, `refs/heads/${tree.base}`));
  if (base && (await mergeBase(git, target.path, base, 'HEAD')) !== base)
    return `${checkout} is on ${target.branch}, but this worktree was made from ${tree.base}. Check that out first.`;
  if (repositories.length > 0)
    return `A merge would not take along the work in ${listed(repositories, 5)}, which is in a repository of its own. Push it or move it first.`;
  const own = await operationIn(tree.path);
  if (own) return `The worktree is in the middle of a ${own}. Finish or abort that first.`;
  if (tip && (await commitNamed(git, target.path, 'MERGE_HEAD')) === tip)
    return uncommitted.length > 0
      ? `Its merge in ${target.path} is not finished. Commit or abort that first.`
      : undefined;
  const theirs = await operationIn(target.path);
  if (theirs) return `${checkout} is in the middle of a ${theirs}. Finish or abort that first.`;
  const dirty = await changedIn(git, target.path, 'no');
  if (dirty.length === 0) return undefined;
  return `${checkout} has uncommitted changes to ${listed(dirty, 5)}, and is left as it is. Commit or stash them first.`;
}

/** Commits what is uncommitted, and merges in the target. A conflict stays there for the user to resolve. */
export async function commitAndMerge(git: Git, standing: WorktreeState, message: string): Promise<Merged> {
  const { tree, target, uncommitted } = standing;
  await assertAsTold(git, standing);
  const obstacle = await obstacleTo(git, standing);
  if (obstacle) throw new Error(obstacle);
  const isUnderWay = (await operationIn(target.path)) === 'merge';
  if (!isUnderWay) await assertSparesIgnored(git, standing);
  if (uncommitted.length > 0) {
    await git.change(tree.path, 'add', '--all');
    const isStaged = (await git.change(tree.path, 'diff', '--cached', '--name-only')).length > 0;
    if (isStaged) await git.change(tree.path, 'commit', `--message=${message}`);
  }
  const conflicts = async (): Promise<string[]> =>
    namesIn(await git.change(target.path, 'diff', '-z', '--name-only', '--diff-filter=U'));
  const { commit: tip = '' } = await readHead(git, tree.path);

  // Git prefers a tag to a branch of the same name, so the name is used only if it leads to the worktree's commit.
  const name = tree.branch && (await commitNamed(git, target.path, tree.branch)) === tip ? tree.branch : tip;
  const args = isUnderWay
    ? ['commit', '--no-edit', '--cleanup=strip']
    : ['merge', '--no-edit', '--no-squash', '--commit', name];
  try {
    await git.change(target.path, ...args);
    return { is: 'merged' };
  } catch (error) {
    const paths = await conflicts();
    if (paths.length > 0) return { is: 'conflict', paths };
    if (!(await operationIn(target.path))) throw error;
    throw new Error(
      `The merge is staged in ${target.path}, and waits for you to commit or abort it. ${messageOf(error)}`,
      { cause: error },
    );
  }
}

/**
 * Rejects if the merge would overwrite an untracked file. Git itself overwrites an ignored file, such as the user's
 * .env, when a merge brings one of the same name.
 */
async function assertSparesIgnored(git: Git, { target, tip, uncommitted }: WorktreeState): Promise<void> {
  const top = target.path;
  const allButDeleted = ['-z', '--name-only', '--no-renames', '--diff-filter=d'];
  const brought = namesIn(await git.change(top, 'diff', ...allButDeleted, `HEAD...${tip}`, '--'));
  const tracked = new Set(namesIn(await git.change(top, 'ls-files', '-z')).map((path) => path.toLowerCase()));
  const ignored = await ignoredIn(git, top);
  const disk = new Disk(top);
  const taken: string[] = [];
  for (const path of new Set([...brought, ...uncommitted])) {
    const isAbove = ignored.some(
      (one) => one.startsWith(`${path}/`) || (!one.endsWith('/') && path.startsWith(`${one}/`)),
    );
    if (isAbove || (!tracked.has(path.toLowerCase()) && (await disk.stat(path)))) taken.push(path);
  }
  if (taken.length > 0)
    throw new Error(
      `The merge would overwrite ${listed(taken, 5)} in ${top}, which git does not track there. Move that away first.`,
    );
}

async function operationIn(top: string): Promise<string | undefined> {
  const folder = await gitFolderOf(top);
  for (const [name, operation] of Object.entries(operationFiles))
    if (await exists(join(folder, name))) return operation;
  return undefined;
}
