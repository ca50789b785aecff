import { constants, type Stats } from 'node:fs';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { codeOf } from '../base/errors';
import { isWindows } from '../system/platform';
import { hashOf } from './store/objects';
import { absent, maxFileBytes, type Version } from './version';

/** A path as it was seen on disk. */
export interface Seen {
  version: Version;
  bytes?: Buffer;
  /** The file's metadata as one string, which changes whenever the file is written. */
  stamp: string;
}

/** Matches a path that has .git in any spelling, that would lead out of the work tree, or that is not valid UTF-8. */
const forbidden = isWindows
  ? /(^|\/)(\.\.?|\.git[. ]*|git~1|)(\/|$)|[\\:\ufffd]/i
  : /(^|\/)(\.\.?|\.git|)(\/|$)|\ufffd/i;

/** A commit can name any path, so those from git are checked before they are read or written. */
export const isOrdinaryPath = (path: string): boolean => !forbidden.test(path);

export function stampOf(stats: Stats | undefined): string {
  return stats ? [stats.ino, stats.mode, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ') : '';
}

const folded = (path: string): string => path.normalize().toLowerCase();

/**
 * Reads a work tree without ever following a link. It remembers which paths are folders, so make a new one for each
 * operation.
 */
export class Disk {
  private readonly folders = new Map<string, Promise<boolean>>();
  private readonly spellings = new Map<string, number>();

  /**
   * On macOS and Windows, paths that differ only in case lead to the same file. Among `paths`, such a file is found
   * only under the spelling that it has on disk.
   */
  constructor(
    readonly top: string,
    paths: Iterable<string> = [],
  ) {
    for (const path of paths) this.spellings.set(folded(path), (this.spellings.get(folded(path)) ?? 0) + 1);
  }

  /** Nothing if there is no file or link there. */
  async stat(path: string): Promise<Stats | undefined> {
    if (!(await this.isFolder(posix.dirname(path)))) return undefined;
    const stats = await lstatIfThere(join(this.top, path));
    if (!stats || stats.isDirectory()) return undefined;
    const hasNamesake = (this.spellings.get(folded(path)) ?? 0) > 1;
    return hasNamesake && !(await this.isSpelledSo(path)) ? undefined : stats;
  }

  /** Reads what is at a path. Rejects for what cannot be read, such as a pipe. */
  async see(path: string, known?: Stats): Promise<Seen> {
    const stats = known ?? (await this.stat(path));
    const stamp = stampOf(stats);
    const file = join(this.top, path);
    if (!stats) return { version: absent, stamp };
    if (stats.isSymbolicLink())
      return { version: { is: 'link', target: await readlink(file, 'latin1') }, stamp };
    if (!stats.isFile()) throw new Error(`${file} is not a regular file.`);
    const { size, mtimeMs, mode } = stats;
    if (size > maxFileBytes)
      return { version: { is: 'unkept', why: 'large', size, stamp: `${size} ${mtimeMs}` }, stamp };
    const bytes = await readFile(file, {
      flag: constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW,
    });
    return {
      version: { is: 'file', hash: hashOf(bytes), size: bytes.length, mode: mode & 0o7777 },
      bytes,
      stamp,
    };
  }

  /** When the path last changed. For a path that is gone, this is when the nearest folder above it last changed. */
  async changedAt(path: string): Promise<number> {
    const stats = await lstat(join(this.top, path)).catch(() => undefined);
    if (stats || path === '.') return stats?.ctimeMs ?? Infinity;
    return this.changedAt(posix.dirname(path));
  }

  /** Whether this path, and each above it up to the top, is a real folder and not a link to one. */
  isFolder(path: string): Promise<boolean> {
    if (path === '.') return Promise.resolve(true);
    const look = async (): Promise<boolean> =>
      (await this.isFolder(posix.dirname(path))) &&
      ((await lstatIfThere(join(this.top, path)))?.isDirectory() ?? false);
    const answer = this.folders.get(path) ?? look();
    this.folders.set(path, answer);
    return answer;
  }

  private async isSpelledSo(path: string): Promise<boolean> {
    if (path === '.') return true;
    const names = await readdir(join(this.top, posix.dirname(path)));
    const wanted = posix.basename(path).normalize();
    return names.some((name) => name.normalize() === wanted) && this.isSpelledSo(posix.dirname(path));
  }
}

export function lstatIfThere(path: string): Promise<Stats | undefined> {
  return lstat(path).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  });
}
