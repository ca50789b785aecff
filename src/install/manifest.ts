import { access, constants, stat } from 'node:fs/promises';
import { join } from 'node:path';
import gt from 'semver/functions/gt';
import valid from 'semver/functions/valid';
import { asObject, asString, isStringList, type JsonObject } from '../base/json';
import { exists } from '../system/files';
import { JsonFile } from '../system/json-file';
import type { Home } from './home';

/** What is installed in ~/.termspan. Fields that a later release adds are kept. */
export interface Manifest extends JsonObject {
  release?: string;
  /** The folder under versions/ that the launcher runs. */
  copy?: string;
  runtimes: string[];
  /** The extension folders of the editors that share the launcher. Only the last to go may remove it. */
  editors: string[];
  /** The size of each installed file, by its path from ~/.termspan. Release 0.1.0 recorded none. */
  sizes: JsonObject;
}

export function manifestFile({ root }: Pick<Home, 'root'>): JsonFile<Manifest> {
  const list = (value: unknown): string[] => (isStringList(value) ? value : []);
  return new JsonFile<Manifest>(join(root, 'install.json'), {
    version: 1,
    empty: { runtimes: [], editors: [], sizes: {} },
    dispensable: true,
    parse: (data) => ({
      ...data,
      release: asString(data.release),
      copy: asString(data.copy),
      runtimes: list(data.runtimes),
      editors: list(data.editors),
      sizes: asObject(data.sizes),
    }),
  });
}

/** Whether the launcher would run: its files have their sizes, and an editor that can run it is still there. */
export async function isIntact(home: Home, { copy, runtimes, sizes }: Manifest): Promise<boolean> {
  const hasSize = async ([name, size]: [string, unknown]): Promise<boolean> =>
    (await stat(join(home.root, name)).catch(() => undefined))?.size === size;
  const checks = await Promise.all([
    access(home.script, constants.X_OK).then(
      () => true,
      () => false,
    ),
    copy !== undefined && exists(join(home.root, 'versions', copy, 'termspan.js')),
    Promise.all(runtimes.map(exists)).then((found) => found.includes(true)),
    ...Object.entries(sizes).map(hasSize),
  ]);
  return checks.every(Boolean);
}

/** Whether release `a` is newer than `b`. One that is missing, or is not a valid version, counts as 0.0.0. */
export function isNewer(a: string | undefined, b: string | undefined): boolean {
  return gt(valid(a) ?? '0.0.0', valid(b) ?? '0.0.0');
}
