/** What is at one path at one time. A folder counts as absent. */
export type Version = { is: 'absent' } | FileVersion | { is: 'link'; target: string } | Unkept;

export interface FileVersion {
  is: 'file';
  /** The SHA-256 of its bytes on disk. */
  hash: string;
  size: number;
  /** Its permissions, where it was seen on disk. Of a committed file, git knows at most whether it is executable. */
  mode?: number;
  isExecutable?: boolean;
  /** The store has no copy, since the bytes can be rebuilt from this object of git's. */
  blob?: { id: string; isCrlf: boolean };
}

/**
 * A file that cannot be brought back. It is too large, git has `filtered` it (as LFS does), the repository has it only
 * in a `converted` form that does not tell its exact bytes, or a partial clone is `missing` it.
 */
export interface Unkept {
  is: 'unkept';
  why: 'large' | 'filtered' | 'converted' | 'missing';
  size: number;
  /** It changes when the file does. For a committed file it is the object's id. */
  stamp: string;
}

export const absent: Version = { is: 'absent' };

export const maxFileMiB = 10;
export const maxFileBytes = maxFileMiB * 2 ** 20;

export function hasSameContent(a: Version, b: Version): boolean {
  return contentKey(a) === contentKey(b);
}

export function contentKey(version: Version): string {
  switch (version.is) {
    case 'absent':
      return '';
    case 'file':
      return `file ${version.hash}`;
    case 'link':
      return `link ${version.target}`;
    case 'unkept':
      return `unkept ${version.stamp}`;
  }
}

export function isExecutable({ mode, isExecutable: committed }: FileVersion): boolean | undefined {
  return mode === undefined ? committed : (mode & 0o100) !== 0;
}

/** Permissions count as far as both are known. */
export function isSame(a: Version, b: Version): boolean {
  if (!hasSameContent(a, b)) return false;
  if (a.is !== 'file' || b.is !== 'file') return true;
  if (a.mode !== undefined && b.mode !== undefined) return a.mode === b.mode;
  return (isExecutable(a) ?? isExecutable(b)) === (isExecutable(b) ?? isExecutable(a));
}

/** The hashes of the copies that the store must keep for these, with their sizes. */
export function copiesOf(versions: Iterable<Version>): [hash: string, size: number][] {
  const copies: [string, number][] = [];
  for (const version of versions)
    if (version.is === 'file' && !version.blob) copies.push([version.hash, version.size]);
  return copies;
}
