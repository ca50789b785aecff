import { messageOf } from '../../base/errors';
import { listed } from '../../base/prose';
import type { Git } from '../../git/git';
import { readHead, readStatus } from '../../git/status';
import { setUpSubmodules, submodulesWithWork } from '../../git/submodules';
import { addWorktree, checkoutsOf, placeIn, removeWorktree, type Worktree } from '../../git/worktrees';
import { exists } from '../../system/files';
import { Disk, stampOf } from '../disk';
import { copyIncluded, ignoredIn, includeFile } from './includes';
import type { WorktreeRecords } from './records';

export interface MakingParts {
  git: Git;
  records: WorktreeRecords;
}

export interface WorktreeOrder {
  /** A folder in the checkout to start from. */
  cwd: string;
  branch: string;
  task?: string;
  signal: AbortSignal;
  /** The user has asked for the worktree and can see its terminal, so any file in it may be theirs. */
  isUsers: boolean;
  /** Runs the project's set-up command, and rejects if no agent is to start. */
  setUp?: (tree: Worktree) => Promise<void>;
}

export interface MadeWorktree {
  /** Where the agent starts. */
  cwd: string;
  /** Sentences on what has failed and, once for each repository, on the ignored files that the worktree lacks. */
  notes: string[];
  /** Removes the worktree after a launch has failed, unless it has been changed since it was set up. */
  takeBack(): Promise<void>;
}

/** Thrown by `setUp` when the command is still running, so that the worktree is kept. */
export class StillSettingUp extends Error {}

/** Makes a worktree in which the project can run. A failure leaves nothing, unless the user may have worked there. */
export async function makeWorktree(parts: MakingParts, order: WorktreeOrder): Promise<MadeWorktree> {
  const { git, records } = parts;
  const { signal, setUp, isUsers } = order;
  const tree = await addWorktree(git, await git.topOf(order.cwd), order.branch);
  const { commit } = await readHead(git, tree.path);
  const remove = async (mayHoldFiles = true): Promise<void> => {
    const now = await readStatus(git, tree.path);
    if (now.commit !== commit || (!mayHoldFiles && now.changed.length + now.untracked.length > 0)) return;
    await removeWorktree(git, tree);
    if (tree.isNewBranch) await git.change(tree.from, 'branch', '-D', '--', tree.branch);
    await records.remove(tree.path);
  };
  try {
    await records.add(tree, order.task);
    const source = await sourceCheckoutOf(git, tree);
    const exposed = source === undefined ? undefined : await copyIncluded(git, source, tree.path, signal);
    const notes = await setUpSubmodules(git, tree.path, source ?? tree.from);
    if (exposed?.length)
      notes.push(`Not copied, since this branch does not ignore them: ${listed(exposed, 5)}.`);
    signal.throwIfAborted();
    await setUp?.(tree);
    const lacking = source && !exposed && !setUp ? await ignoredIn(git, source).catch(() => []) : [];
    if (lacking.length > 0 && (await records.isFirstTelling(tree.path)))
      notes.push(
        `The new worktree lacks what git ignores: ${listed(lacking, 5)}. Name files to copy in ${includeFile}, ` +
          'or a command such as "npm ci" in the setting termspan.worktreeSetup.',
      );
    const state = await stateOf(git, tree).catch(() => undefined);
    return {
      cwd: await placeIn(tree, order.cwd),
      notes,
      async takeBack() {
        if (state === (await stateOf(git, tree))) await remove();
      },
    };
  } catch (error) {
    if (error instanceof StillSettingUp) throw error;
    await remove(!isUsers).catch(() => undefined);
    if (!(await exists(tree.path))) throw error;
    throw new Error(`${messageOf(error)} The worktree holds changes, so it is kept in ${tree.path}.`, {
      cause: error,
    });
  }
}

/**
 * The checkout whose ignored files and submodules are copied. The root of a bare layout is no checkout, so there the
 * one with the base branch is used.
 */
async function sourceCheckoutOf(git: Git, { from, base, path }: Worktree): Promise<string | undefined> {
  const others = (await checkoutsOf(git, from)).filter((one) => one.path !== path);
  return (others.find((one) => one.path === from) ?? others.find(({ branch }) => branch === base))?.path;
}

async function stateOf(git: Git, { path, from }: Worktree): Promise<string> {
  const { changed, untracked, ...rest } = await readStatus(git, path);
  const disk = new Disk(path);
  const stamps = await Promise.all(
    [...changed, ...untracked].map(async (name) => [name, stampOf(await disk.stat(name))]),
  );
  return JSON.stringify([rest.commit, rest.branch, stamps, await submodulesWithWork(git, path, from)]);
}
