// In a checkout that the user and several agents share, checkpoints tell what has changed but not who changed it. This
// file finds the changes that may not be the agent's own.
import pMap from 'p-map';
import { type Change, type Doubt, pathsOf } from './changes';
import type { Checkpoint } from './checkpoint';
import type { Source } from './committed';
import { differences } from './compare';
import { Disk } from './disk';
import type { Journal, OpenTurn } from './store/journal';
import type { Saves } from './store/saves';
import type { Store } from './store/store';
import { contentKey, hasSameContent } from './version';

/** An open turn of the journal `id`, up to the checkpoint `end`. */
export interface TurnSpan {
  id: string;
  source: Source;
  open: OpenTurn;
  end: Checkpoint;
  /** When the agent stopped, if that was well before `end` was taken. */
  stoppedAt?: number;
}

type Suspicion = (path: string) => boolean;

/** Marks the changes of a turn that may be someone else's, or whose content is older than the turn. */
export async function withDoubts(
  store: Store,
  saves: Saves,
  span: TurnSpan,
  changes: Change[],
): Promise<Change[]> {
  if (changes.length === 0) return changes;
  const { source, open, stoppedAt = Infinity } = span;
  const others = [...(await store.all())].filter(([id, { top }]) => id !== span.id && top === source.top);
  const overlaps = await pMap(others, ([id, journal]) => overlapWith(store, span, id, journal), {
    concurrency: 2,
  });
  const outside = new Set(open.outside);
  const suspects: [Doubt, Suspicion][] = [
    ['user', await saves.since(source.top, open.start.at)],
    ['agent', (path) => overlaps.some((holds) => holds(path))],
    ['outside', (path) => outside.has(path) || (open.basis === 'standIn' && !open.outside)],
  ];
  const disk = new Disk(source.top);
  const known = new Set(changes.map(({ before }) => contentKey(before)));
  const judge = async (change: Change): Promise<Change> => {
    const { path, before, after, status } = change;
    const isLater = stoppedAt !== Infinity && (await disk.changedAt(path)) > stoppedAt;
    const doubt =
      suspects.find(([, holds]) => pathsOf(change).some(holds))?.[0] ?? (isLater ? 'outside' : undefined);
    const isNewContent =
      status !== 'renamed' && !hasSameContent(before, after) && !known.has(contentKey(after));
    const stats = isNewContent ? await disk.stat(path).catch(() => undefined) : undefined;
    // Moving a file keeps its times of modification and of birth. Not every file system records the time of birth.
    const madeAt = stats && Math.min(stats.mtimeMs, (status === 'added' && stats.birthtimeMs) || Infinity);
    return {
      ...change,
      doubt,
      isOlder: (madeAt !== undefined && Math.floor(madeAt) <= open.start.at) || undefined,
    };
  };
  return pMap(changes, judge, { concurrency: 8 });
}

/**
 * Gives a test for whether the agent of another journal may have changed a file during this turn. If its turns cannot
 * be read, every file is in doubt.
 */
async function overlapWith(store: Store, span: TurnSpan, id: string, journal: Journal): Promise<Suspicion> {
  const since = span.open.start.at;
  if ((journal.droppedUntil ?? 0) > since || (journal.lastTurn?.problem && journal.updatedAt > since))
    return () => true;
  const objects = store.objectsOf(id);
  const lists = journal.turns
    .filter(({ endedAt }) => endedAt > since)
    .map(async ({ changes }) => (await objects.readJson<Change[]>(changes)).flatMap(pathsOf));
  const { open } = journal;
  const soFar = async (): Promise<string[]> => {
    if (!open || (open.goneBy ?? Infinity) < since) return [];
    const start = await objects.readJson<Checkpoint>(open.start);
    // The other checkpoint's table of sizes is among its own journal's objects, and the comparison reads only ours.
    if (start.sizes) await span.source.objects.put(await objects.read(start.sizes.hash));
    return (await differences(span.source, start, span.end)).map(({ path }) => path);
  };
  return Promise.all([...lists, soFar()]).then(
    (found) => {
      const paths = new Set(found.flat());
      return (path) => paths.has(path);
    },
    () => () => true,
  );
}
