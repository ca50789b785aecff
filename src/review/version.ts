/** What is at one path at one time. A folder counts as absent. */
export type Version = { is: 'absent' } | FileVersion | { is: 'link'; target: string } | Unkept;

export interface FileVersion {
  is: 'file';
  /** The SHA-256 of its bytes on disk. */
  hash: string;
  size: number;
  /** The permissions, if the file was seen on disk. Of a committed file, git knows at most whether it is executable. */
  mode?: number;
  isExecutable?: boolean;
  /** Set if the store has no copy, because the bytes can be rebuilt from this git object. */
  blob?: { id: string; isCrlf: boolean };
}

/**
 * A file that cannot be restored, for one of four reasons. It is too `large`; git has `filtered` it, as LFS does; the
 * repository has only a `converted` form that does not tell its exact bytes; or a partial clone is `missing` it.
 */
export interface Unkept {
  is: 'unkept';
  why: 'large' | 'filtered' | 'converted' | 'missing';
  size: number;
  /** A value that changes when the file does. For a committed file, it is the id of the git object. */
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

/** Whether content and permissions are the same. Permissions are compared only as far as both versions know them. */
export function isSame(a: Version, b: Version): boolean {
  if (!hasSameContent(a, b)) return false;
  if (a.is !== 'file' || b.is !== 'file') return true;
  if (a.mode !== undefined && b.mode !== undefined) return a.mode === b.mode;
  return (isExecutable(a) ?? isExecutable(b)) === (isExecutable(b) ?? isExecutable(a));
}

/** The hash and size of each copy that the store must keep for these versions. */
export function copiesOf(versions: Iterable<Version>): [hash: string, size: number][] {
  const copies: [string, number][] = [];
  for (const version of versions)
    if (version.is === 'file' && !version.blob) copies.push([version.hash, version.size]);
  return copies;
}
