import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { commonFolderOf, findTop } from '../../git/layout';
import { isUnder } from '../../system/paths';

/** Whether a file, given with its links resolved, is in one of these folders or in any worktree of their repositories. */
export async function isProjectFile(real: string, folders: string[], home = homedir()): Promise<boolean> {
  const realOf = (path: string): Promise<string> => realpath(path).catch(() => path);
  const repositoryOf = async (folder: string): Promise<string | undefined> => {
    const top = await findTop(folder).catch(() => undefined);
    // A home folder that is a repository of dotfiles is no project.
    return top === undefined || isUnder(await realOf(home), top) ? undefined : commonFolderOf(top);
  };
  if ((await Promise.all(folders.map(realOf))).some((folder) => isUnder(real, folder))) return true;
  const repository = await repositoryOf(dirname(real));
  return repository !== undefined && (await Promise.all(folders.map(repositoryOf))).includes(repository);
}
