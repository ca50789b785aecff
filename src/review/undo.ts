// Carries out a plan. Before any file is touched, a copy of it is flushed to the disk and recorded in the journal.
import { join } from 'node:path';
import { counted } from '../base/prose';
import { inBatches } from '../git/trees';
import { sizeOf } from './changes';
import { batchBytes, readVersions, type Source } from './committed';
import { Disk, type Seen } from './disk';
import { changedJustNow, removeDrafts, removeFile, writeVersion } from './restore';
import type { Journal, Step, Turn } from './store/journal';
import { problemOf, type Turns } from './turns';
import { assertAtRest, assertSameHistory, type Item, type Move, type Plan } from './undo-plan';
import { isSame } from './version';

export interface Outcome {
  done: string[];
  failed: { path: string; why: string }[];
}

type BackedUpMove = Move & { item: string; found: Seen };

const maxToldPaths = 50;

/**
 * Changes the files of `items`, the part of the plan that the user has agreed to. If this rejects, no file has been
 * touched.
 */
export async function carryOut(turns: Turns, plan: Plan, items: Item[]): Promise<Outcome> {
  const { store } = turns;
  const { id, direction } = plan;
  const outcome: Outcome = { done: [], failed: [] };
  const startedAt = Date.now();
  let moves: BackedUpMove[] = [];
  await store.update(id, async (journal) => {
    assertAtRest(journal);
    const turn = turnIn(journal, plan);
    if (direction === 'undo') await assertSameHistory(turns.git, journal.top, turn);
    const source = turns.sourceOf(id, journal.top);
    moves = await backUp(source, items, outcome);
    // A redo replaces content that the journal already has, so it needs a new step only for a file that the user has
    // picked, which may have changed since.
    const picked = new Set(items.flatMap(({ state, path }) => (state === 'optional' ? path : [])));
    const steps = moves
      .filter(({ item }) => direction === 'undo' || picked.has(item))
      .map(({ path, found, wanted }) => ({ path, replaced: found.version, written: wanted }));
    if (steps.length === 0) return journal;
    const repeated = new Set(steps.map((step) => JSON.stringify(step)));
    const earlier = (await stepsOf(source, turn)).filter((step) => !repeated.has(JSON.stringify(step)));
    const all = direction === 'undo' ? [...earlier, ...steps] : [...steps, ...earlier];
    return withTurn(journal, {
      ...turn,
      undone: { ...(await source.objects.putJsonDurably(all)), at: startedAt },
    });
  });
  let isApplied = false;
  const finishing = store.update(id, async (journal) => {
    assertAtRest(journal);
    const turn = turnIn(journal, plan);
    const source = turns.sourceOf(id, journal.top);
    // These changes are recorded as the user's, so that another agent's running turn does not count them as its own.
    await turns.saves.add(moves.map(({ path }) => join(journal.top, path))).catch(() => undefined);
    isApplied = true;
    const applied = await apply(
      source,
      moves,
      direction === 'undo' ? turn.at : Number(turn.undone?.at),
      outcome,
    );
    const next = withTurn(journal, await updatedTurn(source, plan, turn, applied, outcome));
    const taken = await turns.take(id, journal, journal.latest).catch(() => undefined);
    const untold = new Map(journal.untold);
    const what = direction === 'undo' ? 'undone' : 'redone';
    // An undo that is redone before the agent has heard of it is no news.
    for (const path of applied)
      if ((untold.get(path) ?? what) === what) untold.set(path, what);
      else untold.delete(path);
    return {
      ...next,
      untold: [...untold],
      latest: taken && (await turns.mark(id, taken)),
      updatedAt: Date.now(),
    };
  });
  // On a full disk, the files may have been changed although the journal could not be written. That is no failure,
  // since redo goes by what the files hold.
  await finishing.catch((error: unknown) => {
    if (!isApplied) throw error;
  });
  return outcome;
}

/** Reads each file again, and stores a copy. A file that has changed since the plan was made is left out, as failed. */
async function backUp({ top, objects }: Source, items: Item[], { failed }: Outcome): Promise<BackedUpMove[]> {
  const disk = new Disk(
    top,
    items.flatMap(({ moves }) => moves.map(({ path }) => path)),
  );
  const backedUp: BackedUpMove[] = [];
  for (const item of items) {
    const own: BackedUpMove[] = [];
    for (const move of item.moves) {
      const found = await disk.see(move.path).catch(() => undefined);
      if (!found || !isSame(found.version, move.seen)) break;
      if (found.bytes) await objects.putDurably(found.bytes);
      own.push({ ...move, item: item.path, found: { ...found, bytes: undefined } });
    }
    if (own.length === item.moves.length) backedUp.push(...own);
    else failed.push({ path: item.path, why: changedJustNow });
  }
  return backedUp;
}

/** Changes the files, and gives the paths that were changed. When one path of an item fails, its others are left. */
async function apply(
  source: Source,
  moves: BackedUpMove[],
  madeSince: number,
  outcome: Outcome,
): Promise<string[]> {
  const { top } = source;
  const applied: string[] = [];
  const failures = new Map<string, string>();
  const attempt = async ({ path, item }: BackedUpMove, change: () => Promise<void>): Promise<void> => {
    if (failures.has(item)) return;
    await change().then(
      () => applied.push(path),
      (error: unknown) => failures.set(item, problemOf(error)),
    );
  };
  const remove = async (list: BackedUpMove[]): Promise<void> => {
    for (const move of list) await attempt(move, () => removeFile(top, move.path, move.found, madeSince));
  };
  const writes = moves.filter(({ wanted }) => wanted.is !== 'absent');
  const removals = moves.filter(({ wanted }) => wanted.is === 'absent');
  // Removals come last, so that a renamed file is removed only once it is back under its old name. Only a path that is
  // in the way of a write is removed first.
  const isInTheWay = inTheWayOf(writes.map(({ path }) => path));
  await remove(removals.filter(({ path }) => isInTheWay(path)));
  for (const batch of inBatches(writes, ({ wanted }) => sizeOf(wanted), batchBytes)) {
    const contents = await readVersions(
      source,
      batch.map(({ wanted }) => wanted),
    ).catch(() => []);
    for (const [at, move] of batch.entries()) {
      const { path, found, wanted } = move;
      if (wanted.is === 'file' || wanted.is === 'link')
        await attempt(move, () => writeVersion(top, path, found, wanted, contents[at]));
    }
  }
  await remove(removals.filter(({ path }) => !isInTheWay(path)));
  outcome.done = [...new Set(moves.map(({ item }) => item))].filter((item) => !failures.has(item));
  outcome.failed.push(...[...failures].map(([path, why]) => ({ path, why })));
  return applied;
}

/** Gives a test for whether a path is above one of these, below one, or the same but for its case. */
function inTheWayOf(paths: string[]): (path: string) => boolean {
  const prefixesOf = (path: string): string[] =>
    path
      .normalize()
      .toLowerCase()
      .split('/')
      .map((_, at, parts) => parts.slice(0, at + 1).join('/'));
  const prefixLists = paths.map(prefixesOf);
  const taken = new Set(prefixLists.flat());
  const files = new Set(prefixLists.map((prefixes) => prefixes.at(-1)));
  return (path) =>
    taken.has(prefixesOf(path).at(-1) ?? '') || prefixesOf(path).some((above) => files.has(above));
}

/** The turn's record once the files have been changed. A redo takes its steps off the list of what is undone. */
async function updatedTurn(
  source: Source,
  plan: Plan,
  turn: Turn,
  applied: string[],
  { failed }: Outcome,
): Promise<Turn> {
  if (plan.direction === 'undo')
    return { ...turn, isUndone: turn.isUndone || (plan.isWhole && failed.length === 0) };
  const steps = await stepsOf(source, turn);
  const settled = new Set([
    ...applied,
    ...plan.items.flatMap(({ state, paths }) => (state === 'already' ? paths : [])),
  ]);
  // If a file was undone twice, only the later step is dropped. The earlier one stays, with the content that it
  // replaced.
  const left = steps
    .toReversed()
    .filter(({ path }) => !settled.delete(path))
    .reverse();
  const undone =
    turn.undone && left.length > 0
      ? { ...turn.undone, ...(await source.objects.putJsonDurably(left)) }
      : undefined;
  return { ...turn, undone, isUndone: turn.isUndone && left.length === steps.length };
}

function turnIn({ turns }: Journal, { turn: { endedAt } }: Plan): Turn {
  const turn = turns.find((one) => one.endedAt === endedAt);
  if (!turn) throw new Error('That turn is no longer stored, so nothing was changed.');
  return turn;
}

function withTurn(journal: Journal, turn: Turn): Journal {
  return { ...journal, turns: journal.turns.map((one) => (one.endedAt === turn.endedAt ? turn : one)) };
}

export async function stepsOf({ objects }: Pick<Source, 'objects'>, { undone }: Turn): Promise<Step[]> {
  return undone ? objects.readJson<Step[]>(undone) : [];
}

/** Removes the temporary files that a killed undo or redo has left in the work tree. */
export function tidyUp(turns: Turns, id: string): Promise<void> {
  return turns.store.update(id, async (journal) => {
    for (const turn of journal.turns) {
      const steps = await stepsOf(turns.sourceOf(id, journal.top), turn);
      await removeDrafts(
        journal.top,
        steps.map(({ path }) => path),
      );
    }
    return journal;
  });
}

/** The message that tells the agent of `Journal.untold`. Nothing if there is no news. */
export function newsOf({ untold = [], top }: Journal): string | undefined {
  const sentence = (what: string, lead: string): string | [] => {
    const paths = untold.filter(([, one]) => one === what).map(([path]) => JSON.stringify(path));
    const more = paths.length > maxToldPaths ? ` and ${counted(paths.length - maxToldPaths, 'other')}` : '';
    return paths.length === 0 ? [] : `${lead} in ${top}: ${paths.slice(0, maxToldPaths).join(', ')}${more}.`;
  };
  const sentences = [
    sentence('undone', 'The user has undone your changes to these files'),
    sentence('redone', 'The user has brought back your changes to these files'),
  ].flat();
  return sentences.length > 0 ? `${sentences.join(' ')} Read them again before you rely on them.` : undefined;
}
