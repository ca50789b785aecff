import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isObject, isStringList } from '../../base/json';
import { branchAt } from '../../git/branch';
import type { Git } from '../../git/git';
import { commonFolderOf, findTop, isLinkedWorktree, worktreeHome } from '../../git/layout';
import type { Worktree } from '../../git/worktrees';
import { JsonFile } from '../../system/json-file';

export interface WorktreeRecord extends Worktree {
  /** The git folder that its repository's checkouts share. */
  repository: string;
  task?: string;
}

/** Of a worktree that Termspan has no record of, only the path, the repository and the branch are known. */
export type KnownWorktree = Partial<WorktreeRecord> & Pick<WorktreeRecord, 'path' | 'repository'>;

interface Stored {
  worktrees: WorktreeRecord[];
  /** The repositories for which the user has been told what a new worktree lacks. */
  told: string[];
}

export function worktreesFile(root: string): JsonFile<Stored> {
  return new JsonFile<Stored>(join(root, 'worktrees.json'), {
    version: 1,
    empty: { worktrees: [], told: [] },
    dispensable: true,
    parse: ({ worktrees, told }) =>
      Array.isArray(worktrees) && worktrees.every(isObject) && isStringList(told)
        ? { worktrees: worktrees as unknown as WorktreeRecord[], told }
        : undefined,
  });
}

/** The worktrees that Termspan has made. Nothing here runs git, unless a repository keeps its branches in reftables. */
export class WorktreeRecords {
  private readonly file: JsonFile<Stored>;

  constructor(
    root: string,
    private readonly git: Git,
  ) {
    this.file = worktreesFile(root);
  }

  async add(tree: Worktree, task?: string): Promise<void> {
    const record = { ...tree, task, repository: await commonFolderOf(tree.path) };
    await this.keep((path) => path !== tree.path, record);
  }

  remove(gone: string): Promise<void> {
    return this.keep((path) => path !== gone);
  }

  /**
   * Whether the user has yet to be told what a new worktree of this repository lacks. It is true only the first time.
   */
  async isFirstTelling(top: string): Promise<boolean> {
    const repository = await commonFolderOf(top);
    let isFirst = false;
    await this.file.update((found) => {
      isFirst = !found.told.includes(repository);
      return isFirst ? { ...found, told: [...found.told, repository].slice(-200) } : found;
    });
    return isFirst;
  }

  /**
   * The linked worktree whose top is `path`, if there is one. Its branch counts as made for it only while that branch
   * is the one checked out.
   */
  async at(path: string): Promise<KnownWorktree | undefined> {
    if (!(await isLinkedWorktree(path))) return undefined;
    const branch = await branchAt(this.git, path);
    const record = (await this.file.read()).worktrees.find((one) => one.path === path);
    const isNewBranch = record?.isNewBranch === true && record.branch === branch;
    return { ...record, path, branch, isNewBranch, repository: await commonFolderOf(path) };
  }

  /**
   * The worktrees of these folders' repositories and submodules, including any that Termspan 0.1.0 made and did not
   * record.
   */
  async near(folders: string[]): Promise<KnownWorktree[]> {
    const paths = new Set<string>();
    const { worktrees } = await this.file.read();
    for (const folder of folders) {
      const top = await findTop(folder).catch(() => undefined);
      if (!top) continue;
      const repository = await commonFolderOf(top);
      const home = (await worktreeHome(top)).folder;
      for (const name of await readdir(home).catch(() => [])) paths.add(join(home, name));
      for (const one of worktrees) if (one.repository === repository) paths.add(one.path);
    }
    return (await Promise.all([...paths].map((path) => this.at(path)))).flatMap((tree) => tree ?? []);
  }

  /** Rewrites the records. Those of worktrees that no longer exist are dropped too. */
  private keep(stays: (path: string) => boolean, added?: WorktreeRecord): Promise<void> {
    return this.file.update(async (found) => {
      const left = found.worktrees.filter(({ path }) => stays(path));
      const areThere = await Promise.all(left.map(({ path }) => isLinkedWorktree(path)));
      return { ...found, worktrees: [...left.filter((_, at) => areThere[at]), ...(added ? [added] : [])] };
    });
  }
}
