import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, relative } from 'node:path';

/** A path with the home folder in place of a "~" at its start. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=[/\\]|$)/, homedir);
}

/** Whether `path` is `folder` or lies below it. On Windows, case does not count. */
export function isUnder(path: string, folder: string): boolean {
  const relativePath = relative(folder, path);
  return !/^\.\.([/\\]|$)/.test(relativePath) && !isAbsolute(relativePath);
}

/** Compares by `relative`, which ignores case on Windows, where VS Code gives drive letters in lower case. */
export async function isSameFolder(a: string, b: string): Promise<boolean> {
  const real = (path: string): Promise<string> => realpath(path).catch(() => path);
  return relative(await real(a), await real(b)) === '';
}

/** A path as someone in `folder` would write it: relative if it is under there, and otherwise as it is. */
export function pathFrom(folder: string | undefined, path: string): string {
  return (folder && isAbsolute(path) && isUnder(path, folder) && relative(folder, path)) || path;
}
