import { isUnder } from '../system/paths';
import { commonFolderOf, findTop } from './layout';

/**
 * Gives a test for whether a folder lies in one of `folders`, or in any worktree of their repositories. The test
 * remembers its answers.
 */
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
    if (!cwd) return false;
    const answer = known.get(cwd) ?? look(cwd);
    known.set(cwd, answer);
    return answer;
  };
}
