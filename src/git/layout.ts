import { lstat, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { exists, readBytes } from '../system/files';

// Finds out about a repository from its files alone, without starting git.

const maxFileBytes = 8_192;

/** The nearest folder at or above this one, with links resolved, of which `holds` is true. */
async function findUp(folder: string, holds: (at: string) => Promise<unknown>): Promise<string | undefined> {
  for (let at = await realpath(folder); ; at = dirname(at)) {
    if (await holds(at)) return at;
    if (dirname(at) === at) return undefined;
  }
}

/** The top of the work tree that holds this folder. */
export function findTop(folder: string): Promise<string | undefined> {
  return findUp(folder, (at) => lstat(join(at, '.git')).catch(() => undefined));
}

/** A path as git spells it: from the top, with forward slashes. */
export function gitPath(top: string, path: string): string {
  return relative(top, path).replaceAll(sep, '/');
}

/** Where a work tree keeps its HEAD. In a linked worktree, .git is a file that names that folder. */
export async function gitFolderOf(top: string): Promise<string> {
  return resolve(top, /^gitdir: (.+)/.exec(await smallText(join(top, '.git')))?.[1] ?? '.git');
}

/** The git folder that all worktrees of one repository share. */
export async function commonFolderOf(top: string): Promise<string> {
  const own = await gitFolderOf(top);
  const common = resolve(own, (await smallText(join(own, 'commondir'))).trim());
  return realpath(common).catch(() => common);
}

/** Whether this is the top of a worktree that `git worktree add` has made. */
export async function isLinkedWorktree(top: string): Promise<boolean> {
  return exists(join(await gitFolderOf(top), 'commondir'));
}

/**
 * The folder where new worktrees of a repository go, which is outside all of its checkouts. For a submodule, the
 * worktrees' names begin with `prefix`.
 */
export async function worktreeHome(top: string): Promise<{ folder: string; prefix: string }> {
  const common = await commonFolderOf(top);
  const [superproject, modules] = common.split(
    /[/\\]\.(?:git|bare)[/\\](?:worktrees[/\\][^/\\]+[/\\])?modules[/\\]/,
  );
  if (modules) return { folder: `${superproject}.worktrees`, prefix: `${basename(modules)}-` };
  // A git folder called .git, or .bare in a bare layout, lies in the main folder. Any other, such as NAME.git, lies
  // apart from its checkout.
  let main = basename(common).startsWith('.') ? dirname(common) : top;
  if (main === top && (await isLinkedWorktree(top)))
    main = dirname(top).endsWith('.worktrees')
      ? dirname(top).slice(0, -'.worktrees'.length)
      : common.replace(/\.git$/, '');
  return { folder: `${main}.worktrees`, prefix: '' };
}

/**
 * A folder at or above this one that git takes for a repository although it is not called .git. Git never checks
 * out a .git, but a clone can bring one of these, with a configuration of its author's.
 */
export async function findBareAbove(folder: string): Promise<string | undefined> {
  const found = await findUp(folder, async (at) => (await isGitFolder(at)) || exists(join(at, '.git')));
  const isBare = found !== undefined && !found.split(sep).includes('.git') && (await isGitFolder(found));
  return isBare ? found : undefined;
}

async function isGitFolder(folder: string): Promise<boolean> {
  const has = (name: string): Promise<boolean> => exists(join(folder, name));
  return (await has('HEAD')) && (((await has('objects')) && (await has('refs'))) || has('commondir'));
}

/** The text of one of git's small files. It is empty for a folder, a pipe or anything else that git would not write. */
export async function smallText(path: string): Promise<string> {
  return String((await readBytes(path, maxFileBytes).catch(() => undefined)) ?? '');
}
