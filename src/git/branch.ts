import { join } from 'node:path';
import type { Git } from './git';
import { findTop, gitFolderOf, smallText } from './layout';

/** What HEAD names in a repository that keeps its references in reftables, which only git can read. */
const reftableStub = '.invalid';

/**
 * The branch that is checked out in a folder, if any. Views ask often, so this reads HEAD's file, and starts git only
 * for a repository with reftables.
 */
export async function branchAt(git: Git, folder: string): Promise<string | undefined> {
  const top = await findTop(folder).catch(() => undefined);
  if (top === undefined) return undefined;
  const branch = /^ref: refs\/heads\/(.+)/.exec(await smallText(join(await gitFolderOf(top), 'HEAD')))?.[1];
  if (branch !== reftableStub) return branch;
  const head = await git.read(top, 'symbolic-ref', '--quiet', 'HEAD').catch(() => '');
  return /^refs\/heads\/(.+)/.exec(String(head))?.[1];
}

const freshMs = 1_000;

/**
 * A cache of branches for a view, which cannot wait for the disk. `at` gives the branch that was read last and reads it
 * again in the background, and `changed` is called if it then differs.
 */
export class Branches {
  private readonly known = new Map<string, { branch?: string; readAt: number }>();

  constructor(
    private readonly git: Git,
    private readonly changed: () => void,
  ) {}

  at(folder: string): string | undefined {
    const { branch, readAt = 0 } = this.known.get(folder) ?? {};
    if (Date.now() - readAt < freshMs) return branch;
    this.known.set(folder, { branch, readAt: Infinity });
    void branchAt(this.git, folder).then((now) => {
      this.known.set(folder, { branch: now, readAt: Date.now() });
      if (now !== branch) this.changed();
    });
    return branch;
  }
}
