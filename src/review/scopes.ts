// What Show Changes can compare.
import { commitNamed, mergeBase } from '../git/trees';
import { type Change, describe, pathsOf } from './changes';
import type { Checkpoint } from './checkpoint';
import { differences } from './compare';
import type { Basis, Journal } from './store/journal';
import type { Turns } from './turns';

export interface ChangeSet {
  top: string;
  changes: Change[];
  /** Whether the `after` side of each change is the file as it is now. */
  isCurrent: boolean;
  basis?: Basis;
  /** The changes are not of the agent's last turn. If that turn's checkpoint failed, `problem` says why. */
  isEarlier?: boolean;
  problem?: string;
  skipped: number;
}

/** The changes of the running turn so far or, if it has none, those of the last turn that changed something. */
export async function lastTurn(turns: Turns, id: string): Promise<ChangeSet> {
  const { top, open } = await turns.store.get(id);
  const soFar =
    open &&
    (await underLock(turns, id, async (journal) => {
      if (!journal.open) return undefined;
      const { checkpoint } = await turns.take(id, journal, journal.open.start, { isSequel: true });
      const changes = await turns.changesOf(id, top, journal.open, checkpoint);
      return { top, changes, isCurrent: true, basis: journal.open.basis, skipped: checkpoint.skipped };
    }));
  if (soFar && soFar.changes.length > 0) return soFar;
  const { turns: past, lastTurn: later } = await turns.store.get(id);
  const turn = past.at(-1);
  const changes = turn ? await turns.store.objectsOf(id).readJson<Change[]>(turn.changes) : [];
  return {
    top,
    changes,
    isCurrent: false,
    basis: turn?.basis,
    isEarlier: Boolean(open ?? later),
    problem: later?.problem,
    skipped: turn?.skipped ?? 0,
  };
}

/** All that has changed since the agent began. `own` leaves out the files that none of its turns has touched. */
export function sinceStart(turns: Turns, id: string, which: 'all' | 'own' = 'all'): Promise<ChangeSet> {
  return underLock(turns, id, async (journal) => {
    const { top, open } = journal;
    const base = journal.base ?? open?.start;
    if (!base) return { top, changes: [], isCurrent: true, skipped: 0 };
    const source = turns.sourceOf(id, top);
    const read = (mark: typeof base): Promise<Checkpoint> => source.objects.readJson<Checkpoint>(mark);
    const { checkpoint: now } = await turns.take(id, journal, base, { isSequel: true });
    const next = open ? await read(open.start) : now;
    const soFar = open ? await turns.changesOf(id, top, open, now) : [];
    const authors = new Map(await turns.authorsWith(id, journal, next, soFar));
    const all = await describe(source, await differences(source, await read(base), now));
    const changes = all.flatMap((change): Change | [] => {
      const known = pathsOf(change).map((path) => authors.get(path));
      const isOwn = known.some((author) => author?.isOwn);
      const doubt = known.find((author) => author?.doubt)?.doubt ?? (isOwn ? undefined : 'outside');
      return isOwn || which === 'all' ? { ...change, doubt } : [];
    });
    return { top, changes, isCurrent: true, skipped: now.skipped };
  });
}

/** The work tree as it is now, against the commit where its branch left `base`. */
export async function againstBranch(turns: Turns, id: string, base: string): Promise<ChangeSet> {
  const { top } = await turns.store.get(id);
  const tip = await commitNamed(turns.git, top, `refs/heads/${base}`);
  const commit = tip && (await mergeBase(turns.git, top, tip, 'HEAD'));
  if (!commit) throw new Error(`This worktree has no commit in common with ${base}.`);
  return againstCommit(turns, id, commit);
}

export function againstCommit(turns: Turns, id: string, commit: string): Promise<ChangeSet> {
  return underLock(turns, id, async (journal) => {
    const { top } = journal;
    const source = turns.sourceOf(id, top);
    const { checkpoint: now } = await turns.take(id, journal, journal.latest);
    const fork: Checkpoint = { commit, files: [], unknown: [], skipped: 0 };
    const changes = await describe(source, await differences(source, fork, now));
    return { top, changes, isCurrent: true, skipped: now.skipped };
  });
}

/**
 * Runs `job` under the journal's lock. A checkpoint that the journal does not record needs this, since its objects can
 * be swept away as soon as the lock is released.
 */
async function underLock<T>(turns: Turns, id: string, job: (journal: Journal) => Promise<T>): Promise<T> {
  let result: Promise<T> | undefined;
  await turns.store.update(id, async (journal) => {
    result = job(journal);
    await result;
    return journal;
  });
  void turns.store.sweep(id).catch(() => undefined);
  return result as Promise<T>;
}
