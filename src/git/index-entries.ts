import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setRecent } from '../base/recent';
import { timeSlices } from '../base/slices';
import { GitError } from './errors';
import type { Git, Invocation } from './git';
import { gitFolderOf } from './layout';
import { fileModes } from './trees';

/** What the index knows that `git status` does not tell. */
export interface IndexFacts {
  /**
   * For each file, "SIZE PATH" and a NUL, where SIZE is the file's size on disk when git last saw it. For a file in
   * `skipped`, SIZE is "-".
   */
  sizes: Buffer;
  /** The files that `git status` passes over as assume-unchanged, and those with no recorded size. */
  unwatched: string[];
  /**
   * The files that `git status` passes over as skip-worktree. In a sparse checkout these are most files, and they are
   * not on disk.
   */
  skipped: string[];
  submodules: string[];
}

/** The ids of the empty file in SHA-1 and SHA-256 begin like this. */
const emptyFile = /^(e69de29bb2d1d643|473a0f4c3be8a936)/;
const maxRemembered = 4;

/**
 * A cache of what the indexes of the last few work trees hold. Listing a large index costs half as much as `git
 * status`, so an index is listed again only when its file has changed.
 */
export class Indexes {
  private readonly known = new Map<string, { stamp: string; facts: IndexFacts }>();

  constructor(private readonly git: Git) {}

  async of(top: string, how: Invocation): Promise<IndexFacts> {
    const stats = await stat(join(await gitFolderOf(top), 'index'), { bigint: true }).catch(() => undefined);
    const stamp = [stats?.ino, stats?.size, stats?.mtimeNs, stats?.ctimeNs].join(' ');
    const known = this.known.get(top);
    if (known?.stamp === stamp) return known.facts;
    const facts = await parse(
      await this.git.readWith(top, how, 'ls-files', '-z', '-v', '--stage', '--debug'),
    );
    setRecent(this.known, top, { stamp, facts }, maxRemembered);
    return facts;
  }
}

/**
 * Parses `git ls-files --debug`, since only that option prints the recorded size. In git 2.35 to 2.56, an entry is "TAG
 * MODE ID STAGE\tPATH", a NUL, and five lines of details.
 */
async function parse(output: Buffer): Promise<IndexFacts> {
  const entry = /(\S) (\d+) (\w+) \d\t([^\0]*)\0(?: .*\n)*? {2}size: (\d+)\t.*\n/y;
  // Latin-1 keeps each byte as it is, and decodes several times faster than UTF-8.
  const text = output.toString('latin1');
  const decoded = (path: string): string => String(Buffer.from(path, 'latin1'));
  const facts = { unwatched: [] as string[], skipped: [] as string[], submodules: [] as string[] };
  const yieldIfDue = timeSlices();
  let sizes = '';
  for (let count = 1; entry.lastIndex < text.length; count++) {
    const [, tag, mode, id = '', path, size] = entry.exec(text) ?? [];
    if (path === undefined)
      throw new GitError('failed', 'This git lists its index in a way that Termspan does not know.');
    const isSkipped = tag === 'S' || tag === 's';
    if (mode === fileModes.submodule) facts.submodules.push(decoded(path));
    else if (isSkipped) facts.skipped.push(decoded(path));
    else if (tag === 'h' || (size === '0' && !emptyFile.test(id))) facts.unwatched.push(decoded(path));
    sizes += `${isSkipped ? '-' : size} ${path}\0`;
    if (count % 1_000 === 0) await yieldIfDue();
  }
  return { ...facts, sizes: Buffer.from(sizes, 'latin1') };
}

/** Looks these paths up in `IndexFacts.sizes`. */
export async function sizesOf(sizes: Buffer, paths: Set<string>): Promise<Map<string, number | 'skipped'>> {
  const found = new Map<string, number | 'skipped'>();
  const yieldIfDue = timeSlices();
  const text = String(sizes);
  for (let at = 0, count = 1; at < text.length; count++) {
    const space = text.indexOf(' ', at);
    const end = text.indexOf('\0', space);
    const path = text.slice(space + 1, end);
    if (paths.has(path)) found.set(path, text[at] === '-' ? 'skipped' : Number(text.slice(at, space)));
    at = end + 1;
    if (count % 1_000 === 0) await yieldIfDue();
  }
  return found;
}
