import { lstatSync, mkdirSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { isWindows, platform as thisPlatform } from '../system/platform';

/**
 * Where windows publish their sockets. It depends on no ordinary variable, TMPDIR included, because
 * agents strip the environment and tmux keeps a stale one.
 */
export function runtimeFolder(env = process.env, platform = thisPlatform): string {
  if (env.TERMSPAN_RUNTIME_DIR) return env.TERMSPAN_RUNTIME_DIR;
  if (platform !== 'win32') return `/tmp/termspan-${process.getuid?.()}`;
  return win32.join(
    env.LOCALAPPDATA ?? win32.join(env.USERPROFILE ?? '', 'AppData', 'Local'),
    'termspan',
    'run',
  );
}

export function createRuntimeFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  assertPrivate(folder);
}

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

/** `unique` makes a pipe's name unguessable, since Windows has one namespace of pipes for all users. */
export function socketPath(folder: string, name: string, unique: string, platform = thisPlatform): string {
  if (platform === 'win32') return `\\\\.\\pipe\\termspan-${name}-${unique}`;
  const path = posix.join(folder, `${name}.sock`);
  const most = platform === 'linux' ? 107 : 103;
  if (Buffer.byteLength(path) > most) {
    throw new Error(
      `The socket path ${path} is longer than this system's ${most} bytes. Set TERMSPAN_RUNTIME_DIR to a shorter folder.`,
    );
  }
  return path;
}
