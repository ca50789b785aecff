import { setRecent } from '../base/recent';
import type { Git } from '../git/git';
import { Indexes } from '../git/index-entries';
import { type Head, readStatus } from '../git/status';
import { Disk, isOrdinaryPath, stampOf } from './disk';
import { forEachInParallel } from './parallel';
import { hashOf, type Objects, type Ref } from './store/objects';
import { absent, copiesOf, type Version } from './version';

/** The state of a work tree at one moment. Any path that is not named here is as it is in `commit`. */
export interface Checkpoint extends Head {
  /** The files that differ from the commit, or might. */
  files: [path: string, version: Version][];
  /** Files and folders of which nothing is known: ignored, in another repository, unreadable or past a limit. */
  unknown: string[];
  /** How many of `unknown` are unreadable, past a limit, or repositories that the turn has made. */
  skipped: number;
  /** The submodules and nested repositories among `unknown`. */
  repositories?: string[];
  /** The index's record of each file's size on disk, which tells whether git has converted it. */
  sizes?: Ref;
}

export interface CheckpointOptions {
  top: string;
  objects: Objects;
  /** The time limit. */
  ms: number;
  /** How much the checkpoint may add to the store. */
  maxBytes: number;
  /** A checkpoint whose copies are still stored. A file that has not changed since is not read again. */
  last?: Checkpoint;
  /**
   * The new checkpoint will be compared with `last`. So it covers every file that `last` names, and leaves out what was
   * unknown to `last`.
   */
  isSequel?: boolean;
}

export const maxFiles = 10_000;
/**
 * A file that was written this shortly before it was read could be written again without its timestamps changing, so
 * its version is not remembered.
 */
const racyMs = 2_000;
const maxRemembered = 4;

/** Gives a test for whether a path is one of `names` or lies in one of them. A folder's name ends in a slash. */
export function within(names: string[]): (path: string) => boolean {
  const all = new Set(names);
  return (path) => {
    for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1))
      if (all.has(path.slice(0, end + 1))) return true;
    return all.has(path);
  };
}

/** Takes checkpoints, without writing anything in the repository. */
export class Checkpoints {
  private readonly indexes: Indexes;
  private readonly hashes = new WeakMap<Buffer, string>();
  /** For the last few work trees, the version that each file had, keyed by its stamp and path. */
  private readonly seen = new Map<string, Map<string, Version>>();

  constructor(private readonly git: Git) {
    this.indexes = new Indexes(git);
  }

  /** Rejects if git takes too long, or the store cannot be written. Files past a limit become unknown. */
  async take(options: CheckpointOptions): Promise<Checkpoint> {
    const { top, objects, ms, last, isSequel } = options;
    const deadline = Date.now() + ms;
    const how = { timeoutMs: ms };
    const [status, index] = await Promise.all([
      readStatus(this.git, top, how),
      this.indexes.of(top, how),
      objects.prepare(),
    ]);
    const earlier = isSequel ? last : undefined;
    const wasUnknown = within(earlier?.unknown ?? []);
    const carried = new Set(earlier?.files.map(([path]) => path));
    const listed = new Set([...carried, ...status.changed, ...status.untracked, ...index.unwatched]);
    const repositories = [
      ...index.submodules.map((path) => `${path}/`),
      ...status.untracked.filter((path) => path.endsWith('/')),
    ];
    const unknown = new Set([...status.ignored, ...repositories, ...(earlier?.unknown ?? [])]);
    const paths = [...new Set([...listed, ...index.skipped])].filter(
      (path) => !path.endsWith('/') && (carried.has(path) || !wasUnknown(path)),
    );
    const { files, skipped } = await this.copy(paths, listed, options, deadline);
    for (const path of skipped) unknown.add(path);
    const hash = this.hashes.get(index.sizes) ?? hashOf(index.sizes);
    this.hashes.set(index.sizes, hash);
    await objects.put(index.sizes, hash);
    const newRepositories = earlier ? repositories.filter((path) => !wasUnknown(path)) : [];
    return {
      commit: status.commit,
      branch: status.branch,
      // The lists are sorted so that the same state has the same hash, and is stored only once.
      files: files.sort(([a], [b]) => (a < b ? -1 : 1)),
      unknown: [...unknown].sort(),
      skipped: new Set([...skipped, ...newRepositories]).size + (earlier?.skipped ?? 0),
      repositories,
      sizes: { hash, size: index.sizes.length },
    };
  }

  /** Stores a copy of each path. One that is not in `listed` is a skip-worktree file, and counts only if it exists. */
  private async copy(
    paths: string[],
    listed: Set<string>,
    { top, objects, maxBytes, last }: CheckpointOptions,
    deadline: number,
  ): Promise<{ files: Checkpoint['files']; skipped: string[] }> {
    const disk = new Disk(top, paths.slice(0, maxFiles));
    const stored = new Map(copiesOf(last?.files.map(([, version]) => version) ?? []));
    const before = this.seen.get(top);
    const seen = new Map<string, Version>();
    const files: Checkpoint['files'] = [];
    const skipped: string[] = [];
    let room = maxBytes;
    let count = 0;
    const versionOf = async (path: string): Promise<Version | 'sparse' | undefined> => {
      if (!isOrdinaryPath(path) || count >= maxFiles || Date.now() > deadline) return undefined;
      const stats = await disk.stat(path).catch(() => 'unreadable' as const);
      // A file that a sparse checkout leaves out has not been deleted.
      if (stats === undefined && !listed.has(path)) return 'sparse';
      if (stats === 'unreadable') return undefined;
      count++;
      if (count > maxFiles) return undefined;
      if (!stats) return absent;
      const key = `${stampOf(stats)} ${path}`;
      let version = before?.get(key);
      if (version?.is !== 'file' || !stored.has(version.hash)) {
        const found = await disk.see(path, stats).catch(() => undefined);
        version = found?.version;
        if (version?.is === 'file' && found?.bytes && !stored.has(version.hash)) {
          if (version.size > room) return undefined;
          room -= version.size;
          await objects.put(found.bytes, version.hash);
        }
      }
      if (version && Date.now() - stats.ctimeMs > racyMs) seen.set(key, version);
      return version;
    };
    const keep = async (path: string): Promise<void> => {
      const version = await versionOf(path);
      if (!version) skipped.push(path);
      else if (version !== 'sparse') files.push([path, version]);
    };
    await forEachInParallel(paths, keep);
    setRecent(this.seen, top, seen, maxRemembered);
    return { files, skipped };
  }
}
