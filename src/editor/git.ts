import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readIfThere } from '../system/files';
import { failureOf, runProgram } from '../system/run';

async function git(cwd: string, ...args: string[]): Promise<string> {
  const ran = await runProgram({ program: 'git', args, cwd, timeoutMs: 60_000, maxMiB: 50 });
  const failure = failureOf(ran);
  if (failure) throw new Error(`git: ${failure}`);
  return ran.stdout;
}

export async function commitOf(path: string, revision: string): Promise<string> {
  const unknown = new Error(
    `"${revision}" is neither a file nor a revision of a git repository that holds ${path}.`,
  );
  if (revision.startsWith('-')) throw unknown;
  const found = git(dirname(path), 'rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`);
  return (await found.catch(() => Promise.reject(unknown))).trim();
}

/** Empty for a file that the commit does not have. */
export async function contentAt(path: string, commit: string): Promise<string> {
  const object = `${commit}:./${basename(path)}`;
  const exists = await git(dirname(path), 'cat-file', '-e', object).then(
    () => true,
    () => false,
  );
  return exists ? git(dirname(path), 'cat-file', 'blob', object) : '';
}

/** Makes a worktree on a new branch, beside the repository, and gives the place in it that `cwd` has here. */
export async function addWorktree(cwd: string, branch: string): Promise<string> {
  await git(cwd, 'check-ref-format', '--branch', branch);
  const [top = '', prefix = ''] = (await git(cwd, 'rev-parse', '--show-toplevel', '--show-prefix')).split(
    '\n',
  );
  const tree = join(`${top}.worktrees`, branch.replaceAll('/', '-'));
  await git(cwd, 'worktree', 'add', '-b', branch, '--', tree);
  return existsSync(join(tree, prefix)) ? resolve(tree, prefix) : tree;
}

/** Read from the files, since a view asks often. */
export function branchAt(folder: string): string | undefined {
  const linked = /^gitdir: (.+)/.exec(readIfThere(join(folder, '.git')) ?? '')?.[1];
  const head = readIfThere(resolve(folder, linked ?? '.git', 'HEAD'));
  if (head !== undefined) return /^ref: refs\/heads\/(.+)/.exec(head)?.[1];
  return dirname(folder) === folder ? undefined : branchAt(dirname(folder));
}
