import { join, resolve } from 'node:path';
import { readBytes } from '../system/files';
import { findTop, type Git } from './git';

const maxFileBytes = 8_192;
/** What HEAD names in a repository that keeps its references in reftables, which only git can read. */
const reftableStub = '.invalid';

/** The branch that is checked out in a folder, if any. A view asks often, so git is started only if it must be. */
export async function branchAt(git: Git, folder: string): Promise<string | undefined> {
  const top = await findTop(folder).catch(() => undefined);
  if (top === undefined) return undefined;
  const linked = /^gitdir: (.+)/.exec(await textOf(join(top, '.git')))?.[1];
  const branch = /^ref: refs\/heads\/(.+)/.exec(await textOf(resolve(top, linked ?? '.git', 'HEAD')))?.[1];
  if (branch !== reftableStub) return branch;
  const head = await git.read(top, 'symbolic-ref', '--quiet', 'HEAD').catch(() => '');
  return /^refs\/heads\/(.+)/.exec(String(head))?.[1];
}

/** Empty for a folder, a pipe or anything else that git would not have put there. */
async function textOf(path: string): Promise<string> {
  return String((await readBytes(path, maxFileBytes).catch(() => undefined)) ?? '');
}
