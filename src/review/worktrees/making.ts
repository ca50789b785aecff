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
  /** The user has asked for it and has its terminal before them, so any file in it may be theirs. */
  isUsers: boolean;
  /** Runs the project's set-up command, and rejects if no agent is to start. */
  setUp?: (tree: Worktree) => Promise<void>;
}

export interface MadeWorktree {
  /** Where the agent starts. */
  cwd: string;
  /** What has failed, and the first time what the worktree lacks. */
  notes: string[];
  /** For a launch that has failed. A worktree that has been changed since it was set up stays. */
  takeBack(): Promise<void>;
}

/** From `setUp`: the command goes on, so the worktree stays. */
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

/** The checkout whose ignored files and submodules are copied. The root of a bare layout is none. */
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
