// The submodules of worktrees. This code runs a repository's hooks and filters, so it is only for a worktree that the
// user or an execute tool has asked for.
import { join } from 'node:path';
import { messageOf } from '../base/errors';
import { exists } from '../system/files';
import type { Git } from './git';
import { Indexes } from './index-entries';
import { namesIn } from './trees';

function succeeds(command: Promise<unknown>): Promise<boolean> {
  return command.then(
    () => true,
    () => false,
  );
}

async function submodulesOf(git: Git, top: string): Promise<{ name: string; path: string }[]> {
  if (!(await exists(join(top, '.gitmodules')))) return [];
  const entries = namesIn(await git.change(top, 'config', '-z', '--file', '.gitmodules', '--list'));
  return entries.flatMap((entry) => {
    const [, name, path] = /^submodule\.(.+)\.path\n(.+)/.exec(entry) ?? [];
    return name && path ? { name, path } : [];
  });
}

/**
 * Checks out a new worktree's submodules. Each is cloned from its copy in the checkout `from`, if there is one: that
 * needs no network or password, and brings commits that were never pushed. Gives a sentence for each failure.
 */
export async function setUpSubmodules(git: Git, top: string, from: string): Promise<string[]> {
  const problems: string[] = [];
  for (const { name, path } of await submodulesOf(git, top)) {
    const own = join(top, path);
    const source = join(from, path);
    const update = ['--literal-pathspecs', 'submodule', 'update', '--checkout', '--init', '--', path];
    try {
      if (await exists(join(source, '.git'))) {
        const local = ['-c', 'protocol.file.allow=always', '-c', `submodule.${name}.url=${source}`];
        const isFilled = await succeeds(git.change(top, ...local, ...update));
        const url = await git.change(source, 'remote', 'get-url', 'origin').catch(() => undefined);
        if (url && (await exists(join(own, '.git'))))
          await git.change(own, 'remote', 'set-url', 'origin', String(url).trim());
        if (!isFilled) await git.change(top, ...update);
      } else await git.change(top, ...update);
      problems.push(...(await setUpSubmodules(git, own, source)));
    } catch (error) {
      problems.push(`The submodule ${path} was not set up. ${messageOf(error)}`);
    }
  }
  return problems;
}

/** The submodules that are checked out, including repositories that were committed with no entry in .gitmodules. */
export async function repositoriesIn(git: Git, top: string): Promise<string[]> {
  const { submodules } = await new Indexes(git).of(top, {});
  const areFilled = await Promise.all(submodules.map((path) => exists(join(top, path, '.git'))));
  return submodules.filter((_, at) => areFilled[at]);
}

/** The submodules with uncommitted files, or with commits that only this worktree's copy has. */
export async function submodulesWithWork(git: Git, top: string, from: string): Promise<string[]> {
  const found: string[] = [];
  for (const path of await repositoriesIn(git, top)) {
    const own = join(top, path);
    const source = join(from, path);
    const isDirty = (await git.change(own, 'status', '--porcelain', '--untracked-files=normal')).length > 0;
    const tips = String(await git.change(own, 'rev-list', '--all', '--not', '--remotes'))
      .split('\n')
      .filter(Boolean);
    const isCopied = async (): Promise<boolean> =>
      (await exists(join(source, '.git'))) &&
      succeeds(git.change(source, 'rev-list', '--no-walk', ...tips.slice(0, 100), '--'));
    if (isDirty || (tips.length > 0 && !(await isCopied()))) found.push(path);
    else found.push(...(await submodulesWithWork(git, own, source)).map((inner) => `${path}/${inner}`));
  }
  return found;
}
