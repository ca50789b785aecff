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
  /** It differs once anything has been written there. */
  stamp: string;
}

/** Git's own folder in each spelling, and what would lead out of the work tree or is not valid UTF-8. */
const forbidden = isWindows
  ? /(^|\/)(\.\.?|\.git[. ]*|git~1|)(\/|$)|[\\:\ufffd]/i
  : /(^|\/)(\.\.?|\.git|)(\/|$)|\ufffd/i;

/** A commit can name any path, so those from git are checked before they are read or written. */
export const isOrdinaryPath = (path: string): boolean => !forbidden.test(path);

export function stampOf(stats: Stats | undefined): string {
  return stats ? [stats.ino, stats.mode, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ') : '';
}

const folded = (path: string): string => path.normalize().toLowerCase();

/** One look at a work tree. It never follows a link, and remembers what it has seen of folders. */
export class Disk {
  private readonly folders = new Map<string, Promise<boolean>>();
  private readonly spellings = new Map<string, number>();

  /** Of `paths` that differ only in case, macOS and Windows would find one file under each. They are told apart. */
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

  /** Rejects for what cannot be read, such as a pipe. */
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

  /** When the path last changed. For one that is gone, the nearest folder above it tells that. */
  async changedAt(path: string): Promise<number> {
    const stats = await lstat(join(this.top, path)).catch(() => undefined);
    if (stats || path === '.') return stats?.ctimeMs ?? Infinity;
    return this.changedAt(posix.dirname(path));
  }

  /** Whether this, and all above it up to the top, is a folder and no link to one. */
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
