// Turns differences into what the user reads: each file's status, kind and line counts.
import { timeSlices } from '../base/slices';
import { inBatches } from '../git/trees';
import { batchBytes, readVersions, type Source } from './committed';
import type { Difference } from './compare';
import { countLines, isBinary, linesIn, sharedLines } from './lines';
import { absent, contentKey, type Version } from './version';

/** Why a change may not be the agent's own. `doubtWords` explains each value. */
export type Doubt = 'user' | 'agent' | 'outside';

export interface Change extends Difference {
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** A renamed file's earlier path. `before` is then the version at that path. */
  from?: string;
  kind: 'text' | 'binary' | 'large' | 'link' | 'filtered' | 'missing';
  /** Lines are counted only for text of up to 1 MB. */
  added?: number;
  removed?: number;
  doubt?: Doubt;
  /** The file is older than the turn, so it may have been moved here from a place that no checkpoint covers. */
  isOlder?: boolean;
}

export const doubtWords: Record<Doubt, string> = {
  user: 'you changed it too',
  agent: 'another agent worked here meanwhile',
  outside: 'it changed outside a turn',
};

const maxCountedBytes = 2 ** 20;
/** With more added and deleted files than this, a rename is found only if the content is exactly the same. */
const maxRenameCandidates = 60;

export const sizeOf = (version: Version): number => ('size' in version ? version.size : 0);

export async function describe(source: Source, differences: Difference[]): Promise<Change[]> {
  const changes: Change[] = [];
  const candidates = differences.filter(
    ({ before, after }) => before.is === 'absent' || after.is === 'absent',
  );
  const texts = new Map<Change, string[]>();
  const yieldIfDue = timeSlices();
  const bytesOf = ({ before, after }: Difference): number => sizeOf(before) + sizeOf(after);
  for (const batch of inBatches(differences, bytesOf, batchBytes)) {
    const contents = await readVersions(
      source,
      batch.flatMap(({ before, after }) => [before, after]),
    );
    for (const [at, difference] of batch.entries()) {
      const sides = contents.slice(2 * at, 2 * at + 2);
      const change: Change = { ...difference, status: statusOf(difference), kind: kindOf(difference, sides) };
      changes.push(change);
      if (change.kind !== 'text' || sides.some((bytes) => bytes && bytes.length > maxCountedBytes)) continue;
      const [before = [], after = []] = sides.map((bytes) => (bytes ? linesIn(bytes) : []));
      Object.assign(change, countLines(before, after));
      if (change.status !== 'modified' && candidates.length <= maxRenameCandidates)
        texts.set(change, [...before, ...after]);
      await yieldIfDue();
    }
  }
  return withRenames(changes, texts);
}

function statusOf({ before, after }: Difference): Change['status'] {
  if (before.is === 'absent') return 'added';
  return after.is === 'absent' ? 'deleted' : 'modified';
}

function kindOf({ before, after }: Difference, sides: (Buffer | undefined)[]): Change['kind'] {
  for (const [at, version] of [before, after].entries()) {
    if (version.is === 'link') return 'link';
    if (version.is === 'unkept' && version.why !== 'converted') return version.why;
    if (version.is !== 'absent' && !sides[at]) return 'missing';
  }
  return sides.some((bytes) => bytes && isBinary(bytes)) ? 'binary' : 'text';
}

/** As in git, a deleted and an added file count as one renamed file if at least half of their lines are the same. */
async function withRenames(changes: Change[], texts: Map<Change, string[]>): Promise<Change[]> {
  const deleted = new Set(changes.filter(({ status, before }) => status === 'deleted' && sizeOf(before) > 0));
  const byContent = new Map([...deleted].map((change) => [contentKey(change.before), change]));
  const origins = new Map<Change, Change>();
  const pair = (added: Change, origin: Change | undefined): void => {
    if (origin && deleted.delete(origin)) origins.set(added, origin);
  };
  const added = changes.filter(({ status }) => status === 'added');
  for (const change of added) pair(change, byContent.get(contentKey(change.after)));
  const yieldIfDue = timeSlices();
  for (const change of added) {
    const lines = texts.get(change);
    if (!lines || origins.has(change)) continue;
    let best: { origin?: Change; share: number } = { share: 0.5 };
    for (const origin of deleted) {
      const others = texts.get(origin) ?? [];
      const share = sharedLines(others, lines) / Math.max(others.length, lines.length);
      if (share >= best.share) best = { origin, share };
      await yieldIfDue();
    }
    pair(change, best.origin);
  }
  const gone = new Set(origins.values());
  return changes.flatMap((change): Change | [] => {
    const origin = origins.get(change);
    if (!origin) return gone.has(change) ? [] : change;
    const counts =
      change.added === undefined ? {} : countLines(texts.get(origin) ?? [], texts.get(change) ?? []);
    return { ...change, ...counts, status: 'renamed', from: origin.path, before: origin.before };
  });
}

/** The differences that make up a change. A rename has two: one path is deleted and another is added. */
export function differencesOf({ path, from, before, after }: Change): Difference[] {
  if (from === undefined) return [{ path, before, after }];
  return [
    { path: from, before, after: absent },
    { path, before: absent, after },
  ];
}

export const pathsOf = (change: Change): string[] => differencesOf(change).map(({ path }) => path);

export interface Totals {
  files: number;
  added: number;
  removed: number;
  /** How many of the files may be someone else's. */
  doubtful: number;
}

export function totalsOf(changes: Change[]): Totals {
  const sum = (count: (change: Change) => number | undefined): number =>
    changes.reduce((total, change) => total + (count(change) ?? 0), 0);
  return {
    files: changes.length,
    added: sum(({ added }) => added),
    removed: sum(({ removed }) => removed),
    doubtful: sum(({ doubt }) => (doubt ? 1 : 0)),
  };
}
