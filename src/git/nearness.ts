import { commonFolderOf, findTop } from './layout';
import { isUnder } from '../system/paths';

/** Tells whether a folder is in one of these, or in any worktree of their repositories. Each is looked at once. */
export function nearTo(folders: string[]): (cwd: string | undefined) => Promise<boolean> {
  const repositoryOf = async (folder: string): Promise<string | undefined> => {
    const top = await findTop(folder).catch(() => undefined);
    return top && commonFolderOf(top);
  };
  const own = Promise.all(folders.map(repositoryOf));
  const known = new Map<string, Promise<boolean>>();
  const look = async (cwd: string): Promise<boolean> => {
    if (folders.some((folder) => isUnder(cwd, folder))) return true;
    const repository = await repositoryOf(cwd);
    return repository !== undefined && (await own).includes(repository);
  };
  return async (cwd) => {
    if (cwd && !known.has(cwd)) known.set(cwd, look(cwd));
    return known.get(cwd ?? '') ?? false;
  };
}
