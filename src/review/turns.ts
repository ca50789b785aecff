import pMap from 'p-map';
import { codeOf, messageOf } from '../base/errors';
import type { Git } from '../git/git';
import type { Head } from '../git/status';
import { type Change, describe, pathsOf, totalsOf } from './changes';
import { type Checkpoint, Checkpoints, maxFiles } from './checkpoint';
import type { Source } from './committed';
import { differences } from './compare';
import { Disk } from './disk';
import { withDoubts } from './doubts';
import type { Authors, Journal, Mark, OpenTurn, Turn } from './store/journal';
import type { Saves } from './store/saves';
import type { Store } from './store/store';

export interface TurnStart {
  /** When the turn began, as far as is known. */
  at: number;
  /** `at` is the time of the prompt itself, and not that of a title which followed. */
  isExact?: boolean;
  /** The agent waits for its checkpoint until then. */
  heldUntil?: number;
  prompt?: string;
}

export interface Taken {
  checkpoint: Checkpoint;
  at: number;
}

/**
 * The time limit for a checkpoint. An agent waits for only a part of it, and a checkpoint that ends after that is
 * treated as if the agent had not waited.
 */
const checkpointMs = 10_000;
/** An agent's report that a turn has begun or ended can be this late. */
const lagMs = 2_000;

export function problemOf(error: unknown): string {
  return ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '') ? 'The disk is full.' : messageOf(error);
}

/** Records turns in their journals: takes the checkpoints at each start and end, and stores what has changed. */
export class Turns {
  private readonly checkpoints: Checkpoints;

  constructor(
    readonly git: Git,
    readonly store: Store,
    readonly saves: Saves,
  ) {
    this.checkpoints = new Checkpoints(git);
  }

  sourceOf(id: string, top: string): Source {
    return { git: this.git, top, objects: this.store.objectsOf(id) };
  }

  /** Takes a first checkpoint of the work tree as the agent finds it. It stands in if the start of a turn is missed. */
  baseline(id: string): Promise<void> {
    return this.store.update(id, async (journal) => {
      if (journal.latest ?? journal.open) return journal;
      const latest = await this.mark(id, await this.take(id, journal, journal.latest));
      return { ...journal, latest };
    });
  }

  /** Opens a turn, in place of any that is already open. */
  begin(id: string, beginning: TurnStart): Promise<void> {
    const { heldUntil, prompt } = beginning;
    return this.store.update(id, async (found) => {
      const journal = { ...found, updatedAt: Date.now() };
      const { latest } = journal;
      const known = { at: Date.now(), prompt };

      try {
        const taken = await this.take(id, journal, latest);
        const start = await this.mark(id, taken);
        const isHeld = Date.now() < (heldUntil ?? 0);
        const chosen = isHeld
          ? { start, basis: 'held' as const }
          : await this.unheldStart(id, journal, start, taken.checkpoint, beginning);
        return { ...journal, open: { ...known, ...chosen } };
      } catch (error) {
        if (latest) return { ...journal, open: { ...known, start: latest, basis: 'standIn' } };
        return { ...journal, open: undefined, lastTurn: { problem: problemOf(error) } };
      }
    });
  }

  /**
   * Closes the open turn. `stoppedAt` is when the agent stopped. Without it, anyone may have changed anything since the
   * turn began.
   */
  end(id: string, stoppedAt?: number): Promise<void> {
    return this.store.update(id, async (found) => {
      const { open } = found;
      if (!open) return found;
      const journal = { ...found, open: undefined, updatedAt: Date.now() };
      try {
        return {
          ...journal,
          ...(await this.closeTurn(id, journal, open, stoppedAt ?? open.start.at - lagMs)),
        };
      } catch (error) {
        // The latest checkpoint lacks this turn's changes, so it must not stand in for the start of the next turn.
        return { ...journal, latest: undefined, lastTurn: { problem: problemOf(error) } };
      }
    });
  }

  /**
   * Takes a checkpoint of the work tree. The caller must hold the journal's lock. With `isSequel`, the checkpoint is to
   * be compared with `last`.
   */
  async take(
    id: string,
    { top }: Journal,
    last: Mark | undefined,
    { isSequel = false } = {},
  ): Promise<Taken> {
    const at = Date.now();
    const objects = this.store.objectsOf(id);
    const reading = last && objects.readJson<Checkpoint>(last);
    const earlier = await (isSequel ? reading : reading?.catch(() => undefined));
    const maxBytes = this.store.maxCheckpointBytes;
    return {
      at,
      checkpoint: await this.checkpoints.take({
        top,
        objects,
        ms: checkpointMs,
        maxBytes,
        last: earlier,
        isSequel,
      }),
    };
  }

  /** Stores a checkpoint among the journal's objects, and gives the reference by which the journal can name it. */
  async mark(id: string, { checkpoint, at }: Taken): Promise<Mark> {
    return { ...(await this.store.objectsOf(id).putJson(checkpoint)), at };
  }

  /** What an open turn has changed by `end`. */
  async changesOf(
    id: string,
    top: string,
    open: OpenTurn,
    end: Checkpoint,
    stoppedAt?: number,
  ): Promise<Change[]> {
    const source = this.sourceOf(id, top);
    const start = await source.objects.readJson<Checkpoint>(open.start);
    const changes = await describe(source, await differences(source, start, end));
    return withDoubts(this.store, this.saves, { id, source, open, end, stoppedAt }, changes);
  }

  /**
   * The journal's `authors`, brought up to date. What changed between its latest checkpoint and `next` happened outside
   * any turn, and `changes` are those of a turn.
   */
  async authorsWith(id: string, journal: Journal, next: Checkpoint, changes: Change[]): Promise<Authors> {
    const source = this.sourceOf(id, journal.top);
    const { objects } = source;
    const { latest, base } = journal;
    const authors = new Map(journal.authors && (await objects.readJson<Authors>(journal.authors)));
    const between =
      base && latest
        ? await differences(source, await objects.readJson<Checkpoint>(latest), next).catch(() => [])
        : [];
    for (const { path } of between) authors.set(path, { doubt: 'outside', ...authors.get(path) });
    for (const change of changes)
      for (const path of pathsOf(change))
        authors.set(path, { isOwn: true, doubt: change.doubt ?? authors.get(path)?.doubt });
    return [...authors].slice(-2 * maxFiles);
  }

  /** Takes the checkpoint at a turn's end, and gives the fields of the journal that change with it. */
  private async closeTurn(
    id: string,
    journal: Journal,
    open: OpenTurn,
    stoppedAt: number,
  ): Promise<Partial<Journal>> {
    const objects = this.store.objectsOf(id);
    const taken = await this.take(id, journal, open.start, { isSequel: true });
    const { checkpoint: end, at: endedAt } = taken;
    const isLate = endedAt > stoppedAt + lagMs;
    const changes = await this.changesOf(id, journal.top, open, end, isLate ? stoppedAt + lagMs : undefined);
    const start = await objects.readJson<Checkpoint>(open.start);
    const common = {
      base: journal.base ?? open.start,
      latest: await this.mark(id, taken),
      authors: await objects.putJson(await this.authorsWith(id, journal, start, changes)),
    };
    const { skipped } = end;
    if (changes.length === 0) return { ...common, lastTurn: { skipped } };
    const turn: Turn = {
      at: open.start.at,
      endedAt,
      basis: open.basis,
      prompt: open.prompt,
      skipped,
      heads: [headOf(start), headOf(end)],
      changes: await objects.putJson(changes),
      totals: totalsOf(changes),
      repositories: end.repositories?.slice(0, 10),
    };
    return { ...common, turns: [...journal.turns, turn], lastTurn: undefined };
  }

  /**
   * Chooses the start of a turn whose agent did not wait. The checkpoint came after the turn had begun, so it is the
   * true start only if no file has changed in between.
   */
  private async unheldStart(
    id: string,
    { top, latest }: Journal,
    start: Mark,
    checkpoint: Checkpoint,
    { at: beganAt, isExact }: TurnStart,
  ): Promise<Pick<OpenTurn, 'start' | 'basis' | 'outside'>> {
    const source = this.sourceOf(id, top);
    const earlier = latest && (await source.objects.readJson<Checkpoint>(latest));
    const paths = earlier
      ? (await differences(source, earlier, checkpoint)).map(({ path }) => path)
      : checkpoint.files.map(([path]) => path);
    const disk = new Disk(top);
    const times = await pMap(paths, (path) => disk.changedAt(path), { concurrency: 8 });
    const outside = paths.filter((_, at) => Number(times[at]) < beganAt);
    if (times.every((at) => at < beganAt - (isExact ? 0 : lagMs))) return { start, basis: 'seen' };
    return latest ? { start: latest, basis: 'standIn', outside } : { start, basis: 'late' };
  }
}

function headOf({ commit, branch }: Head): Head {
  return { commit, branch };
}
