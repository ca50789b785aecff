import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { gitPath } from '../../git/layout';
import { JsonFile } from '../../system/json-file';
import { isUnder } from '../../system/paths';

type Save = [path: string, at: number];

const maxSaves = 500;

export function savesFile(folder: string): JsonFile<{ saves: Save[] }> {
  return new JsonFile<{ saves: Save[] }>(join(folder, 'saves.json'), {
    version: 1,
    empty: { saves: [] },
    dispensable: true,
    parse: ({ saves }) =>
      Array.isArray(saves) && saves.every(Array.isArray) ? { saves: saves as Save[] } : undefined,
  });
}

/** Remembers the files and folders that the user has lately saved, made, moved or removed, in any window. */
export class Saves {
  private readonly file: JsonFile<{ saves: Save[] }>;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(folder: string) {
    this.file = savesFile(folder);
  }

  add(paths: string[]): Promise<void> {
    const at = Date.now();
    const written = this.file.update(async ({ saves }) => {
      const fresh = new Set((await Promise.all(paths.slice(0, maxSaves).map(realPathsOf))).flat());
      const older = saves.filter(([path]) => !fresh.has(path));
      return { saves: [...older, ...[...fresh].map((path): Save => [path, at])].slice(-maxSaves) };
    });
    this.writing = written.catch(() => undefined);
    return written;
  }

  /** Gives a test for whether the user may have changed a path of this work tree since the time `at`. */
  async since(top: string, at: number): Promise<(path: string) => boolean> {
    await this.writing;
    const { saves } = await this.file.read();
    const later = saves.filter(([, savedAt]) => savedAt >= at);
    if (later.length === maxSaves) return () => true;
    const names = later.flatMap(([path]) => (isUnder(path, top) ? gitPath(top, path).normalize() : []));
    return (path) => names.some((name) => `${path.normalize()}/`.startsWith(`${name}/`));
  }
}

/**
 * The real paths behind a path, which in the editor may contain links. If the path itself is a link there are two,
 * since saving changes the link's target and removing changes the link.
 */
export async function realPathsOf(path: string): Promise<string[]> {
  if (dirname(path) === path) return [path];
  const [folder = ''] = await realPathsOf(dirname(path));
  const own = join(folder, basename(path));
  return [...new Set([await realpath(path).catch(() => own), own])];
}
