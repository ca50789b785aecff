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

  /** True the first time that it is asked for a repository. */
  async isFirstTelling(top: string): Promise<boolean> {
    const repository = await commonFolderOf(top);
    let isFirst = false;
    await this.file.update((found) => {
      isFirst = !found.told.includes(repository);
      return isFirst ? { ...found, told: [...found.told, repository].slice(-200) } : found;
    });
    return isFirst;
  }

  /** Nothing unless this is the top of a linked worktree. A record counts only while its branch is checked out. */
  async at(path: string): Promise<KnownWorktree | undefined> {
    if (!(await isLinkedWorktree(path))) return undefined;
    const branch = await branchAt(this.git, path);
    const record = (await this.file.read()).worktrees.find((one) => one.path === path);
    const isNewBranch = record?.isNewBranch === true && record.branch === branch;
    return { ...record, path, branch, isNewBranch, repository: await commonFolderOf(path) };
  }

  /** Those of these folders' repositories and submodules, with any that release 0.1.0 made and did not record. */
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

  private keep(stays: (path: string) => boolean, added?: WorktreeRecord): Promise<void> {
    return this.file.update(async (found) => {
      const left = found.worktrees.filter(({ path }) => stays(path));
      const areThere = await Promise.all(left.map(({ path }) => isLinkedWorktree(path)));
      return { ...found, worktrees: [...left.filter((_, at) => areThere[at]), ...(added ? [added] : [])] };
    });
  }
}
