import { isAbsolute, relative } from 'node:path';

/** Whether `path` is `folder` or lies below it. On Windows, case does not count. */
export function isUnder(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return !/^\.\.([/\\]|$)/.test(way) && !isAbsolute(way);
}
