import { mkdirSync } from 'node:fs';
import { join, posix, win32 } from 'node:path';
import { platform as thisPlatform } from '../system/platform';
import { assertPrivate } from '../system/private-path';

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

/** Where the commands that agents run keep their files while they run. */
export function runsFolder(runtime = runtimeFolder()): string {
  return join(runtime, 'runs');
}

export function createRuntimeFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  assertPrivate(folder);
}

/** `unique` makes a pipe's name unguessable, since Windows has one namespace of pipes for all users. */
export function socketPath(folder: string, name: string, unique: string, platform = thisPlatform): string {
  if (platform === 'win32') return `\\\\.\\pipe\\termspan-${name}-${unique}`;
  const path = posix.join(folder, `${name}.sock`);
  const maxBytes = platform === 'linux' ? 107 : 103;
  if (Buffer.byteLength(path) > maxBytes) {
    throw new Error(
      `The socket path ${path} is longer than this system's ${maxBytes} bytes. Set TERMSPAN_RUNTIME_DIR to a shorter folder.`,
    );
  }
  return path;
}
