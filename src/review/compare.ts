import { pathsBetween } from '../git/trees';
import { type Checkpoint, maxFiles, within } from './checkpoint';
import { committedVersions, doubtConversions, type Source } from './committed';
import { isOrdinaryPath } from './disk';
import { isSame, type Version } from './version';

export interface Difference {
  path: string;
  before: Version;
  after: Version;
}

/** The files that differ between two checkpoints, sorted by path. A file that is unknown to either is left out. */
export async function differences(source: Source, a: Checkpoint, b: Checkpoint): Promise<Difference[]> {
  const filesA = new Map(a.files);
  const filesB = new Map(b.files);
  const unknownA = within(a.unknown);
  const unknownB = within(b.unknown);
  const committed = await pathsBetween(source.git, source.top, a.commit, b.commit);
  const paths = [...new Set([...filesA.keys(), ...filesB.keys(), ...committed])].filter((path) => {
    const before = filesA.get(path);
    const after = filesB.get(path);
    if (before && after) return !isSame(before, after);
    return isOrdinaryPath(path) && (before ?? !unknownA(path)) && (after ?? !unknownB(path));
  });
  if (paths.length > 2 * maxFiles)
    throw new Error(`More than ${2 * maxFiles} files differ, as after a change of branch.`);
  const versionsIn = async (
    checkpoint: Checkpoint,
    files: Map<string, Version>,
  ): Promise<Map<string, Version>> => {
    const versions = await committedVersions(
      source,
      checkpoint,
      paths.filter((path) => !files.has(path)),
    );
    for (const path of paths) {
      const version = files.get(path);
      if (version) versions.set(path, version);
    }
    return versions;
  };
  const [versionsA, versionsB] = await Promise.all([versionsIn(a, filesA), versionsIn(b, filesB)]);
  const differing = paths.filter((path) => {
    const before = versionsA.get(path);
    const after = versionsB.get(path);
    return before && after && !isSame(before, after);
  });
  await doubtConversions(source, versionsA);
  return differing.sort().flatMap((path) => {
    const before = versionsA.get(path);
    const after = versionsB.get(path);
    return before && after ? { path, before, after } : [];
  });
}
