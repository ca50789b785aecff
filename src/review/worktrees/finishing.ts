// Finds out what a worktree holds, and removes it. This code runs the repository's filters, so it is only for what the
// user has asked for.
import { join } from 'node:path';
import { isSameData } from '../../base/json';
import { listed } from '../../base/prose';
import type { Git } from '../../git/git';
import { readHead } from '../../git/status';
import { repositoriesIn, submodulesWithWork } from '../../git/submodules';
import { commitNamed, namesIn } from '../../git/trees';
import { checkoutsOf, removeWorktree } from '../../git/worktrees';
import { Disk, stampOf } from '../disk';
import { ignoredIn } from './includes';
import type { MakingParts } from './making';
import type { KnownWorktree } from './records';

/** The state of a worktree, as the user is told of it before it is merged or discarded. */
export interface WorktreeState {
  tree: KnownWorktree;
  /** The checkout to merge into: the one that has the worktree's base branch, or else the main one. */
  target: { path: string; branch?: string };
  tip?: string;
  /** The subjects of the commits that the target lacks, newest first. */
  commits: string[];
  uncommitted: string[];
  /** What git does not look at: ignored files, also in submodules, and files that it is told to skip. */
  ignored: string[];
  /** Submodules with work of their own, and repositories inside it. No merge takes these along. */
  repositories: string[];
  /** The stamp of each uncommitted file, so that a later edit is noticed. */
  stamps: string[];
}

/** The branch that a worktree's changes are counted against. */
export async function baseOf(git: Git, tree: KnownWorktree): Promise<string | undefined> {
  const isThere = tree.base !== undefined && (await commitNamed(git, tree.path, `refs/heads/${tree.base}`));
  return isThere ? tree.base : (await targetOf(git, tree)).branch;
}

async function targetOf(git: Git, tree: KnownWorktree): Promise<WorktreeState['target']> {
  const others = (await checkoutsOf(git, tree.path)).filter(({ path }) => path !== tree.path);
  const target = others.find(({ branch }) => branch !== undefined && branch === tree.base) ?? others[0];
  if (!target)
    throw new Error('Its repository has no other checkout to merge into. Make one with "git worktree add".');
  return target;
}

export async function worktreeStateOf(git: Git, tree: KnownWorktree): Promise<WorktreeState> {
  const { path } = tree;
  const target = await targetOf(git, tree);
  const { commit: tip, branch } = await readHead(git, path);
  const theirs = (await readHead(git, target.path)).commit;
  const excluded = theirs ? [`^${theirs}`] : [];
  const log =
    tip &&
    (await git.change(path, 'log', '-z', '--format=%s', '--no-show-signature', tip, ...excluded, '--'));
  const listing = await changedIn(git, path, 'all');
  const uncommitted = listing.filter((name) => !name.endsWith('/'));
  const disk = new Disk(path);
  return {
    tree: { ...tree, branch },
    target,
    tip,
    uncommitted,
    commits: log ? String(log).split('\0').slice(0, -1) : [],
    ignored: await unseenIn(git, path),
    repositories: [
      ...(await submodulesWithWork(git, path, target.path)),
      ...listing.filter((name) => name.endsWith('/')),
    ],
    stamps: await Promise.all(uncommitted.map(async (name) => stampOf(await disk.stat(name)))),
  };
}

/** The files for `WorktreeState.ignored`. `git ls-files -v` tags assume-unchanged and skip-worktree files with h, S or s. */
async function unseenIn(git: Git, top: string): Promise<string[]> {
  const flagged = namesIn(await git.change(top, 'ls-files', '-z', '-v')).filter((entry) =>
    /^[hSs] /.test(entry),
  );
  const disk = new Disk(top);
  const unseen: string[] = [];
  for (const entry of flagged) if (await disk.stat(entry.slice(2))) unseen.push(entry.slice(2));
  unseen.push(...(await ignoredIn(git, top)));
  for (const inner of await repositoriesIn(git, top))
    unseen.push(...(await unseenIn(git, join(top, inner))).map((path) => `${inner}/${path}`));
  return unseen;
}

/**
 * Removes a worktree after its merge. Rejects if the worktree holds anything that the target lacks, or an ignored file
 * that the user was not told of.
 */
export async function removeMerged(parts: MakingParts, told: WorktreeState): Promise<string | undefined> {
  const now = await worktreeStateOf(parts.git, told.tree);
  const unnamed = now.ignored.filter((path) => !told.ignored.includes(path));
  const left = [...now.commits, ...now.uncommitted, ...now.repositories, ...unnamed];
  if (left.length > 0) throw new Error(`It has changed meanwhile: ${listed(left, 5)}.`);
  return remove(parts, now);
}

export async function discard(parts: MakingParts, told: WorktreeState): Promise<string | undefined> {
  await assertAsTold(parts.git, told);
  return remove(parts, told);
}

/**
 * Removes the worktree, and its branch if that was made for it; an older branch is the user's. Gives the result of
 * `removeWorktree`.
 */
async function remove(
  { git, records }: MakingParts,
  { tree, target }: WorktreeState,
): Promise<string | undefined> {
  const remains = await removeWorktree(git, { from: target.path, path: tree.path });
  await records.remove(tree.path);
  if (tree.isNewBranch && tree.branch) await git.change(target.path, 'branch', '-D', '--', tree.branch);
  return remains;
}

export async function assertAsTold(git: Git, told: WorktreeState): Promise<void> {
  if (!isSameData(told, await worktreeStateOf(git, told.tree)))
    throw new Error(
      'The worktree has changed since you were asked, so nothing was done. Run Finish Worktree again.',
    );
}

export async function changedIn(git: Git, top: string, untracked: 'all' | 'no'): Promise<string[]> {
  const args = [
    '-z',
    '--porcelain',
    '--no-renames',
    `--untracked-files=${untracked}`,
    '--ignore-submodules=dirty',
  ];
  return namesIn(await git.change(top, '--no-optional-locks', 'status', ...args)).map((entry) =>
    entry.slice(3),
  );
}
