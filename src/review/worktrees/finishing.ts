// The end of a worktree. All of it runs the repository's hooks, and so only at the user's word.
import { join } from 'node:path';
import { isSameData } from '../../base/json';
import { listed } from '../../base/prose';
import type { Git } from '../../git/git';
import { gitFolderOf } from '../../git/layout';
import { readHead } from '../../git/status';
import { submodulesWithWork } from '../../git/submodules';
import { commitNamed, namesIn } from '../../git/trees';
import { checkoutsOf, removeWorktree } from '../../git/worktrees';
import { exists } from '../../system/files';
import { Disk, stampOf } from '../disk';
import { ignoredIn } from './includes';
import type { MakingParts } from './making';
import type { KnownWorktree } from './records';

/** A worktree as the user is told of it. */
export interface Standing {
  tree: KnownWorktree;
  /** The checkout that it merges into: the one that has its base, or else the main one. */
  target: { path: string; branch?: string };
  tip?: string;
  /** The subjects of the commits that the target lacks, newest first. */
  commits: string[];
  uncommitted: string[];
  ignored: string[];
  /** Submodules with work of their own, and repositories inside it. No merge takes these along. */
  repositories: string[];
  /** Changes whenever an uncommitted file does. */
  stamps: string[];
}

export type Merged = { is: 'merged' } | { is: 'conflict'; paths: string[] };

const unfinished = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** The branch that a worktree's changes are counted against. */
export async function baseOf(git: Git, tree: KnownWorktree): Promise<string | undefined> {
  const isThere = tree.base !== undefined && (await commitNamed(git, tree.path, `refs/heads/${tree.base}`));
  return isThere ? tree.base : (await targetOf(git, tree)).branch;
}

async function targetOf(git: Git, tree: KnownWorktree): Promise<Standing['target']> {
  const others = (await checkoutsOf(git, tree.path)).filter(({ path }) => path !== tree.path);
  const target = others.find(({ branch }) => branch !== undefined && branch === tree.base) ?? others[0];
  if (!target)
    throw new Error('Its repository has no other checkout to merge into. Make one with "git worktree add".');
  return target;
}

export async function standingOf(git: Git, tree: KnownWorktree): Promise<Standing> {
  const { path } = tree;
  const target = await targetOf(git, tree);
  const { commit: tip, branch } = await readHead(git, path);
  const theirs = (await readHead(git, target.path)).commit;
  const log =
    tip &&
    (await git.change(
      path,
      'log',
      '-z',
      '--format=%s',
      '--no-show-signature',
      tip,
      ...(theirs ? [`^${theirs}`] : []),
      '--',
    ));
  const listing = await changedIn(git, path, 'all');
  const uncommitted = listing.filter((name) => !name.endsWith('/'));
  const disk = new Disk(path);
  return {
    tree: { ...tree, branch },
    ...{ target, tip, uncommitted },
    commits: log ? String(log).split('\0').slice(0, -1) : [],
    ignored: await ignoredIn(git, path),
    repositories: [
      ...(await submodulesWithWork(git, path, target.path)),
      ...listing.filter((name) => name.endsWith('/')),
    ],
    stamps: await Promise.all(uncommitted.map(async (name) => stampOf(await disk.stat(name)))),
  };
}

/** Why it cannot be merged now, if so. A merge of this very worktree that has stopped at a conflict can go on. */
export async function obstacleTo(
  git: Git,
  { tree, target, tip, repositories, uncommitted }: Standing,
): Promise<string | undefined> {
  if (!target.branch) return `${target.path} is on no branch. Check one out there first.`;
  if (repositories.length > 0)
    return `A merge would not take along the work in ${listed(repositories, 5)}, which is in a repository of its own. Push it or move it first.`;
  const own = await operationIn(tree.path);
  if (own) return `The worktree is in the middle of a ${own}. Finish or abort that first.`;
  if (tip && (await commitNamed(git, target.path, 'MERGE_HEAD')) === tip)
    return uncommitted.length > 0
      ? `Its merge in ${target.path} is not finished. Commit or abort that first.`
      : undefined;
  const theirs = await operationIn(target.path);
  if (theirs) return `${target.path} is in the middle of a ${theirs}. Finish or abort that first.`;
  const dirty = await changedIn(git, target.path, 'no');
  if (dirty.length === 0) return undefined;
  return `${target.path} has uncommitted changes to ${listed(dirty, 5)}, and is left as it is. Commit or stash them first.`;
}

/** Commits what is uncommitted, and merges in the target. A conflict stays there for the user to resolve. */
export async function commitAndMerge(git: Git, standing: Standing, message: string): Promise<Merged> {
  const { tree, target, uncommitted } = standing;
  await assertAsTold(git, standing);
  const obstacle = await obstacleTo(git, standing);
  if (obstacle) throw new Error(obstacle);
  if (uncommitted.length > 0) {
    await git.change(tree.path, 'add', '--all');
    const isStaged = (await git.change(tree.path, 'diff', '--cached', '--name-only')).length > 0;
    if (isStaged) await git.change(tree.path, 'commit', `--message=${message}`);
  }
  const conflicts = async (): Promise<string[]> =>
    namesIn(await git.change(target.path, 'diff', '-z', '--name-only', '--diff-filter=U'));
  const { commit: tip = '' } = await readHead(git, tree.path);
  const isUnderWay = (await operationIn(target.path)) === 'merge';
  if (!isUnderWay) await assertSparesIgnored(git, target.path, tip);
  // A tag of the same name would win over the branch.
  const name = tree.branch && (await commitNamed(git, target.path, tree.branch)) === tip ? tree.branch : tip;
  const args = isUnderWay
    ? ['commit', '--no-edit', '--cleanup=strip']
    : ['merge', '--no-edit', '--no-squash', '--commit', name];
  try {
    await git.change(target.path, ...args);
    return { is: 'merged' };
  } catch (error) {
    const paths = await conflicts();
    if (paths.length === 0) throw error;
    return { is: 'conflict', paths };
  }
}

/** Git overwrites an ignored file, such as the user's .env, with one of that name that a merge brings. */
async function assertSparesIgnored(git: Git, top: string, tip: string): Promise<void> {
  const added = namesIn(
    await git.change(
      top,
      'diff',
      '-z',
      '--name-only',
      '--no-renames',
      '--diff-filter=A',
      `HEAD...${tip}`,
      '--',
    ),
  );
  const tracked = new Set(namesIn(await git.change(top, 'ls-files', '-z')).map((path) => path.toLowerCase()));
  const ignored = await ignoredIn(git, top);
  const disk = new Disk(top);
  const taken: string[] = [];
  for (const path of added) {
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

/** After a merge. It refuses if the worktree holds anything that the target lacks, or an ignored file that was not named. */
export async function removeMerged(parts: MakingParts, told: Standing): Promise<void> {
  const now = await standingOf(parts.git, told.tree);
  const unnamed = now.ignored.filter((path) => !told.ignored.includes(path));
  const left = [...now.commits, ...now.uncommitted, ...now.repositories, ...unnamed];
  if (left.length > 0) throw new Error(`It has changed meanwhile: ${listed(left, 5)}.`);
  await remove(parts, now);
}

export async function discard(parts: MakingParts, told: Standing): Promise<void> {
  await assertAsTold(parts.git, told);
  await remove(parts, told);
}

/** A branch that was there before the worktree is the user's, and stays. */
async function remove({ git, records }: MakingParts, { tree, target }: Standing): Promise<void> {
  await removeWorktree(git, { from: target.path, path: tree.path });
  await records.remove(tree.path);
  if (tree.isNewBranch && tree.branch) await git.change(target.path, 'branch', '-D', '--', tree.branch);
}

export async function assertAsTold(git: Git, told: Standing): Promise<void> {
  if (!isSameData(told, await standingOf(git, told.tree)))
    throw new Error(
      'The worktree has changed since you were asked, so nothing was done. Run Finish Worktree again.',
    );
}

async function changedIn(git: Git, top: string, untracked: 'all' | 'no'): Promise<string[]> {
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

async function operationIn(top: string): Promise<string | undefined> {
  const folder = await gitFolderOf(top);
  for (const [name, operation] of Object.entries(unfinished))
    if (await exists(join(folder, name))) return operation;
  return undefined;
}
