import { lstatSync } from 'node:fs';
import { isWindows } from './platform';

/** Throws unless `path` is ours alone. On Windows the profile folder's access list does that job. */
export function assertPrivate(path: string): void {
  if (isWindows) return;
  const stats = lstatSync(path);
  const refuse = (why: string, fix: string): never => {
    throw new Error(
      `${path} ${why}, so it is not trusted. ${fix}, or set TERMSPAN_RUNTIME_DIR to a private folder.`,
    );
  };
  if (stats.isSymbolicLink()) refuse('is a symbolic link', 'Remove it');
  if (stats.uid !== process.getuid?.()) refuse('belongs to another user', 'Have it removed');
  if (stats.mode & 0o077) refuse('is open to other users', 'Run chmod go-rwx on it');
}
