import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root } from './places';

/** Changes with the name or content of any of these files, or of any file in these folders. */
export function fingerprint(paths: string[]): string {
  const hash = createHash('sha256');
  const add = (path: string): void => {
    const stats = statSync(resolve(root, path), { throwIfNoEntry: false });
    if (stats?.isFile()) hash.update(path).update(readFileSync(resolve(root, path)));
    if (stats?.isDirectory())
      for (const name of readdirSync(resolve(root, path)).sort()) add(join(path, name));
  };
  paths.forEach(add);
  return hash.digest('hex');
}
