import { setRecent } from '../base/recent';
import type { Git } from '../git/git';
import { Indexes } from '../git/index-entries';
import { type Head, readStatus } from '../git/status';
import { Disk, isOrdinaryPath, stampOf } from './disk';
import { forEachInParallel } from './parallel';
import { hashOf, type Objects, type Ref } from './store/objects';
import { absent, copiesOf, type Version } from './version';

/** A work tree at one moment. A path that it does not name is as its commit has it. */
export interface Checkpoint extends Head {
  /** What differs from the commit, or might. */
  files: [path: string, version: Version][];
  /** Files and folders of which nothing is known: ignored, in another repository, unreadable or past a limit. */
  unknown: string[];
  /** How many of those are unreadable, past a limit, or repositories that the turn has made. */
  skipped: number;
  /** The submodules and nested repositories among them. */
  repositories?: string[];
  /** The index's record of each file's size on disk, which tells whether git has converted it. */
  sizes?: Ref;
}

export interface CheckpointOptions {
  top: string;
  objects: Objects;
  ms: number;
  /** How much it may add to the store. */
  maxBytes: number;
  /** A checkpoint whose copies are still stored. A file that has not changed since is not read again. */
  last?: Checkpoint;
  /** It is taken to be compared with `last`. So it has all the files of that, and none that were unknown then. */
  isSequel?: boolean;
}

export const maxFiles = 10_000;
/** A file that was written this shortly before it was read may be written again with no change of its times. */
const racyMs = 2_000;
const maxRemembered = 4;

/** Tells whether a path is one of these, or lies in one of the folders among them, whose names end in a slash. */
export function within(names: string[]): (path: string) => boolean {
  const all = new Set(names);
  return (path) => {
    for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1))
      if (all.has(path.slice(0, end + 1))) return true;
    return all.has(path);
  };
}

/** Takes checkpoints. It writes nothing in a repository. */
export class Checkpoints {
  private readonly indexes: Indexes;
  private readonly hashes = new WeakMap<Buffer, string>();
  /** For the last few work trees, each file's version by its stamp. */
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
      // In order, so that the same state is stored only once.
      files: files.sort(([a], [b]) => (a < b ? -1 : 1)),
      unknown: [...unknown].sort(),
      skipped: new Set([...skipped, ...newRepositories]).size + (earlier?.skipped ?? 0),
      repositories,
      sizes: { hash, size: index.sizes.length },
    };
  }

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
      // A sparse checkout leaves out most of its files, and the index says which.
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
