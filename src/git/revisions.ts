import { realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import { GitError, isGitFailure } from './errors';
import { type Git, maxOutputMiB } from './git';
import { gitPath } from './layout';

/** A file's content in one commit. */
export interface Blob {
  top: string;
  /** Nothing if the commit does not have the file. */
  id?: string;
  size: number;
}

/** The id of the commit that a revision names, in the repository that holds this file. */
export async function commitOf(git: Git, file: string, revision: string): Promise<string> {
  const unknown = new GitError(
    'unknownRevision',
    `"${revision}" is neither a file nor a revision of a git repository that holds ${file}.`,
  );
  // With a leading "^", rev-parse succeeds and prints an exclusion.
  if (/^[-^]/.test(revision)) throw unknown;
  try {
    const top = await git.topOf(dirname(await realpath(file)));
    return String(await git.read(top, 'rev-parse', '--verify', '--quiet', `${revision}^{commit}`)).trim();
  } catch (error) {
    throw isGitFailure(error, 'failed', 'notRepository') ? unknown : error;
  }
}

/**
 * Finds a file's content in a commit. A symbolic link is followed, since the editor shows the file that it leads to.
 */
export async function findBlob(git: Git, file: string, commit: string): Promise<Blob> {
  const real = await realpath(file);
  const top = await git.topOf(dirname(real));
  const name = gitPath(top, real);
  const entry = await git.read(top, 'ls-tree', '--long', '-z', commit, '--', name).catch((error: unknown) => {
    throw isGitFailure(error, 'failed') ? missing(file) : error;
  });
  const [, id, size] = /^\d+ blob (\w+) +(\w+)\t/.exec(String(entry)) ?? [];
  if (id === undefined) return { top, size: 0 };
  // Git lists the size of an object that it does not have as "BAD".
  if (Number.isNaN(Number(size))) throw missing(file);
  if (Number(size) > maxOutputMiB * 2 ** 20)
    throw new GitError('tooLarge', `That revision of ${file} is larger than ${maxOutputMiB} MB.`);
  return { top, id, size: Number(size) };
}

/** The bytes as they were committed, with no filter applied. */
export async function readBlob(git: Git, { top, id }: Blob): Promise<Buffer> {
  return id === undefined ? Buffer.alloc(0) : git.read(top, 'cat-file', 'blob', id);
}

function missing(file: string): GitError {
  return new GitError(
    'missingObject',
    `The repository does not have that revision of ${file}, as in a partial clone, and Termspan fetches ` +
      'nothing. "git show" of that revision and file fetches it.',
  );
}
