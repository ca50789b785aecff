// Reads many committed files at once.
import { isGitFailure } from './errors';
import type { Git } from './git';

/** Git's modes for all but an ordinary file, whose mode is 100644. */
export const fileModes = { executable: '100755', link: '120000', submodule: '160000' };

export interface TreeEntry {
  /** See `fileModes`. */
  mode: string;
  id: string;
  /** NaN where the repository lacks the object, as a partial clone may. */
  size: number;
}

/** Windows takes 32,000 characters in a command line. */
const maxLineChars = 24_000;

export const namesIn = (output: Buffer): string[] => String(output).split('\0').filter(Boolean);

/** Splits a list so that no part weighs more than `maxWeight`, unless one item does. */
export function inBatches<T>(items: T[], weigh: (item: T) => number, maxWeight: number): T[][] {
  const batches: T[][] = [];
  let weight = Infinity;
  for (const item of items) {
    weight += weigh(item);
    if (weight <= maxWeight) batches.at(-1)?.push(item);
    else {
      batches.push([item]);
      weight = weigh(item);
    }
  }
  return batches;
}

/** The files that differ between two commits. A missing commit, as before a repository's first, counts as empty. */
export async function pathsBetween(git: Git, top: string, a?: string, b?: string): Promise<string[]> {
  if (a === b) return [];
  const commits = [a, b].filter((commit) => commit !== undefined);
  return namesIn(
    await git.read(top, a && b ? 'diff-tree' : 'ls-tree', '-r', '-z', '--name-only', ...commits),
  );
}

export async function entriesIn(
  git: Git,
  top: string,
  commit: string,
  paths: string[],
): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  for (const batch of inBatches(paths, (path) => path.length + 3, maxLineChars)) {
    const output = await git.read(top, 'ls-tree', '-r', '-z', '--long', commit, '--', ...batch);
    for (const line of namesIn(output)) {
      const [, mode = '', id = '', size, path = ''] = /^(\d+) \w+ (\w+) +(\S+)\t([^]*)/.exec(line) ?? [];
      entries.set(path, { mode, id, size: Number(size) });
    }
  }
  return entries;
}

/** The bytes as they were committed, by id. An object that the repository lacks is left out. */
export async function readBlobs(git: Git, top: string, ids: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const output = await git.readWith(top, { input: `${ids.join('\n')}\n` }, 'cat-file', '--batch');
  for (let at = 0; at < output.length;) {
    const start = output.indexOf('\n', at) + 1;
    const [id = '', , size] = output.toString('latin1', at, start - 1).split(' ');
    if (size !== undefined) blobs.set(id, output.subarray(start, start + Number(size)));
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return blobs;
}

/** The attributes by which git changes more than a file's line ends when it checks it out. */
export const convertingAttributes = ['filter', 'ident', 'working-tree-encoding'];

/** Maps each of these files that has one of `convertingAttributes` to that attribute's name. */
export async function conversionsOf(git: Git, top: string, paths: string[]): Promise<Map<string, string>> {
  const input = paths.map((path) => `${path}\0`).join('');
  const output = await git.readWith(top, { input }, 'check-attr', '-z', '--stdin', ...convertingAttributes);
  const conversions = new Map<string, string>();
  for (const [, path = '', name = '', value] of String(output).matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g))
    if (value !== 'unspecified' && value !== 'unset') conversions.set(path, name);
  return conversions;
}

/** The id of the commit that a name such as HEAD or refs/heads/main stands for, if any. */
export function commitNamed(git: Git, top: string, name: string): Promise<string | undefined> {
  return outputUnlessFailed(git.read(top, 'rev-parse', '--verify', '--quiet', `${name}^{commit}`));
}

export function mergeBase(git: Git, top: string, a: string, b: string): Promise<string | undefined> {
  return outputUnlessFailed(git.read(top, 'merge-base', a, b));
}

function outputUnlessFailed(reading: Promise<Buffer>): Promise<string | undefined> {
  return reading.then(
    (output) => String(output).trim(),
    (error: unknown) => {
      if (isGitFailure(error, 'failed')) return undefined;
      throw error;
    },
  );
}
