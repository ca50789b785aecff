// Rebuilds what an unmodified file held on disk, since a checkpoint keeps no copy of it. Git may convert a file when it
// checks it out, so the committed object alone does not always tell.
import { posix } from 'node:path';
import { timeSlices } from '../base/slices';
import type { Git } from '../git/git';
import { sizesOf } from '../git/index-entries';
import {
  conversionsOf,
  convertingAttributes,
  entriesIn,
  fileModes,
  inBatches,
  readBlobs,
  type TreeEntry,
} from '../git/trees';
import type { Checkpoint } from './checkpoint';
import { hashOf, type Objects } from './store/objects';
import { absent, maxFileBytes, type Unkept, type Version } from './version';

/** Where the bytes of versions come from: the repository, and a journal's own objects. */
export interface Source {
  git: Git;
  top: string;
  objects: Objects;
}

export const batchBytes = 8 * 2 ** 20;

const withCrlf = (bytes: Buffer): Buffer =>
  Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');

const isOff = (value: string | undefined): boolean => /^(false|no|off|0|)$/i.test(value ?? 'true');

/** The versions of paths that a checkpoint does not name, taken from its commit. Submodules are left out. */
export async function committedVersions(
  source: Source,
  checkpoint: Checkpoint,
  paths: string[],
): Promise<Map<string, Version>> {
  const { git, top, objects } = source;
  const versions = new Map<string, Version>(paths.map((path) => [path, absent]));
  if (!checkpoint.commit || paths.length === 0) return versions;
  const entries = [...(await entriesIn(git, top, checkpoint.commit, paths))].filter(([path]) =>
    versions.has(path),
  );
  if (entries.length === 0) return versions;
  const names = entries.map(([path]) => path);
  const [settings, conversions, sizes] = await Promise.all([
    git.settings(top),
    conversionsOf(git, top, names),
    checkpoint.sizes && objects.read(checkpoint.sizes.hash).then((table) => sizesOf(table, new Set(names))),
  ]);
  const wanted: typeof entries = [];
  for (const [path, entry] of entries) {
    const recorded = sizes?.get(path);
    if (recorded === 'skipped') continue;
    const why = whyUnkept(entry, conversions.get(path));
    if (entry.mode === fileModes.submodule) versions.delete(path);
    else if (why)
      versions.set(path, { is: 'unkept', why, size: Number(recorded ?? entry.size), stamp: entry.id });
    else wanted.push([path, entry]);
  }
  const yieldIfDue = timeSlices();
  for (const batch of inBatches(wanted, ([, { size }]) => size, batchBytes)) {
    const blobs = await readBlobs(
      git,
      top,
      batch.map(([, { id }]) => id),
    );
    for (const [path, entry] of batch) {
      const size = sizes ? Number(sizes.get(path)) : entry.size;
      versions.set(path, rebuilt(entry, blobs.get(entry.id), size, settings));
      await yieldIfDue();
    }
  }
  return versions;
}

/** Why a committed file cannot be rebuilt, if so. `conversion` is the attribute by which git converts it. */
function whyUnkept({ mode, size }: TreeEntry, conversion: string | undefined): Unkept['why'] | undefined {
  if (Number.isNaN(size)) return 'missing';
  if (size > maxFileBytes) return 'large';
  if (mode === fileModes.link || conversion === undefined) return undefined;
  return conversion === 'filter' ? 'filtered' : 'converted';
}

/**
 * Works out a file's bytes on disk from its blob and the `size` that the index recorded. Only two sizes leave no doubt
 * about the line ends: that of the blob itself, and that of the blob with a CR added to every line.
 */
function rebuilt(
  { mode, id }: TreeEntry,
  blob: Buffer | undefined,
  size: number,
  settings: Map<string, string>,
): Version {
  if (!blob) return { is: 'unkept', why: 'missing', size, stamp: id };
  if (mode === fileModes.link && !isOff(settings.get('core.symlinks')))
    return { is: 'link', target: blob.toString('latin1') };
  const isCrlf = blob.length !== size;
  const bytes = isCrlf && !blob.includes('\r\n') ? withCrlf(blob) : blob;
  if (bytes.length !== size) return { is: 'unkept', why: 'converted', size, stamp: id };
  const isExecutable = isOff(settings.get('core.filemode')) ? undefined : mode === fileModes.executable;
  return { is: 'file', hash: hashOf(bytes), size, isExecutable, blob: { id, isCrlf } };
}

/**
 * Git reports only the present attributes, not those that held at a checkpoint. So if a .gitattributes with converting
 * rules is among the changed files, each rebuilt version that those rules may cover is marked as converted.
 */
export async function doubtConversions(source: Source, versions: Map<string, Version>): Promise<void> {
  for (const [attributes, version] of [...versions]) {
    if (posix.basename(attributes) !== '.gitattributes') continue;
    const lines = String((await readVersions(source, [version]))[0] ?? '').split('\n');
    const rules = lines.filter((line) => convertingAttributes.some((name) => line.includes(name)));
    // A pattern such as "*.psd" covers only that extension. Any other pattern is assumed to cover every file.
    const endings = rules.map((rule) => /^\*(\.\w+)\s/.exec(rule)?.[1]?.toLowerCase() ?? '');
    const folder = attributes.slice(0, -'.gitattributes'.length);
    for (const [path, one] of versions) {
      const mayApply =
        path.startsWith(folder) && endings.some((ending) => path.toLowerCase().endsWith(ending));
      if (mayApply && path !== attributes && one.is === 'file' && one.blob)
        versions.set(path, { is: 'unkept', why: 'converted', size: one.size, stamp: one.blob.id });
    }
  }
}

/** The exact bytes of each version, if they are still available. For a file that git converts, the committed bytes. */
export async function readVersions(
  { git, top, objects }: Source,
  versions: Version[],
): Promise<(Buffer | undefined)[]> {
  const idOf = (version: Version): string | undefined => {
    if (version.is === 'file') return version.blob?.id;
    return version.is === 'unkept' && version.why === 'converted' ? version.stamp : undefined;
  };
  const blobs = await readBlobs(
    git,
    top,
    versions.flatMap((version) => idOf(version) ?? []),
  );
  const found: (Buffer | undefined)[] = [];
  for (const version of versions) {
    const blob = blobs.get(idOf(version) ?? '');
    if (version.is !== 'file') found.push(blob);
    else if (!version.blob) found.push(await objects.read(version.hash).catch(() => undefined));
    else found.push(blob && version.blob.isCrlf ? withCrlf(blob) : blob);
  }
  return found;
}
