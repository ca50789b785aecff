// What Undo Turn or Redo Turn would do to each file. Making a plan changes nothing.
import { join } from 'node:path';
import pMap from 'p-map';
import type { Git } from '../git/git';
import { type Head, readHead } from '../git/status';
import { mergeBase } from '../git/trees';
import { type Change, differencesOf, doubtWords } from './changes';
import { Disk } from './disk';
import type { Journal, Step, Turn } from './store/journal';
import type { Turns } from './turns';
import { isSame, maxFileMiB, type Unkept, type Version } from './version';

export type Direction = 'undo' | 'redo';

/** One path is to go from what was `seen` there to what is `wanted`. */
export interface Move {
  path: string;
  seen: Version;
  wanted: Version;
}

/** One file of a plan. A rename has two paths. */
export interface Item {
  path: string;
  action: 'restore' | 'remove' | 'rename back';
  paths: string[];
  moves: Move[];
  /**
   * A `ready` file will be changed, and one that is `already` as wanted needs no change. An `optional` file is changed
   * only if the user picks it, and an `impossible` one never.
   */
  state: 'ready' | 'already' | 'optional' | 'impossible';
  why?: string;
}

export interface Plan {
  id: string;
  direction: Direction;
  turn: Turn;
  /** The plan is for the whole turn, not for one file. */
  isWhole: boolean;
  /** The agent has had a later turn. If that turn's checkpoint failed, `problem` says why. */
  isEarlier: boolean;
  problem?: string;
  items: Item[];
}

export interface PlanRequest {
  direction: Direction;
  /** Limits the plan to this file of the last turn. */
  path?: string;
  /** The files that an editor has unsaved changes to, by their real paths. */
  unsaved: string[];
}

export const midTurn =
  'Nothing was changed, since the agent is in the middle of a turn. Wait for it, or interrupt it.';

const unkeptWords: Record<Unkept['why'], string> = {
  large: `it is larger than ${maxFileMiB} MB`,
  filtered: 'git filters it, as LFS does',
  converted: 'git converts it, so its exact bytes are not known',
  missing: 'the repository lacks its earlier content',
};

/** Rejects with the reason if there is nothing to undo or redo, or if it is refused. */
export async function planFor(turns: Turns, id: string, request: PlanRequest): Promise<Plan> {
  const journal = await turns.store.get(id);
  assertAtRest(journal);
  const { direction, path } = request;
  let first: Plan | undefined;
  for (const turn of candidates(journal, request)) {
    const refusal =
      direction === 'undo' &&
      (await assertSameHistory(turns.git, journal.top, turn).catch((error: Error) => error));
    if (refusal && first) break;
    if (refusal) throw refusal;
    const items = await itemsOf(turns, id, journal.top, turn, request);
    const isEarlier = turn !== journal.turns.at(-1) || journal.lastTurn !== undefined;
    const plan = {
      id,
      direction,
      turn,
      isWhole: path === undefined,
      isEarlier,
      problem: journal.lastTurn?.problem,
      items,
    };
    // A turn of which nothing can be changed must not stand in the way of the next.
    const alsoCounts = direction === 'undo' ? 'optional' : 'already';
    if (items.some(({ state }) => state === 'ready' || state === alsoCounts)) return plan;
    first ??= plan;
  }
  if (first?.items.length) return first;
  throw new Error(
    direction === 'undo' ? 'No turn with changes is left to undo.' : 'Nothing has been undone.',
  );
}

export function assertAtRest({ open }: Journal): void {
  if (open) throw new Error(midTurn);
}

function candidates({ turns }: Journal, { direction, path }: PlanRequest): Turn[] {
  if (path !== undefined) return turns.slice(-1);
  if (direction === 'undo') return turns.filter(({ isUndone }) => !isUndone).reverse();
  return turns.filter(({ undone }) => undone).sort((a, b) => Number(b.undone?.at) - Number(a.undone?.at));
}

/**
 * Rejects if HEAD has moved by more than new commits since the turn began. After a checkout, a reset or a rebase, the
 * turn's files belong to a different history.
 */
export async function assertSameHistory(git: Git, top: string, { heads: [start, end] }: Turn): Promise<void> {
  const follows = async (a: Head, b: Head): Promise<boolean> => {
    if (a.branch !== b.branch) return false;
    if (!a.commit || a.commit === b.commit) return true;
    return b.commit !== undefined && (await mergeBase(git, top, a.commit, b.commit)) === a.commit;
  };
  if ((await follows(start, end)) && (await follows(end, await readHead(git, top)))) return;
  throw new Error(
    'Since that turn began, HEAD has moved by more than new commits on one branch, so its files may no longer fit. ' +
      'Nothing was changed. Show Changes still has them as they were.',
  );
}

/** The paths of one file, each with what it is `expected` to hold now and what is `wanted` there. */
interface FileGoal extends Pick<Item, 'path' | 'action' | 'why'> {
  sides: { path: string; expected: Version; wanted: Version }[];
}

async function itemsOf(
  turns: Turns,
  id: string,
  top: string,
  turn: Turn,
  request: PlanRequest,
): Promise<Item[]> {
  const objects = turns.store.objectsOf(id);
  const all = (await objects.readJson<Change[]>(turn.changes)).map(undoing);
  const chosen = all.filter(({ path }) => (request.path ?? path) === path);
  const steps = turn.undone ? await objects.readJson<Step[]>(turn.undone) : [];
  const lastSteps = new Map(steps.map((step) => [step.path, step]));
  const goals = request.direction === 'undo' ? chosen : chosen.flatMap((one) => redoing(one, lastSteps));
  const disk = new Disk(
    top,
    all.flatMap(({ sides }) => sides.map(({ path }) => path)),
  );
  const unsaved = new Set(request.unsaved.map((path) => path.normalize()));
  const judge = async ({ sides, why: caution, ...named }: FileGoal): Promise<Item> => {
    const item = { ...named, paths: sides.map(({ path }) => path) };
    const look = (path: string): Promise<Version | undefined> =>
      disk.see(path).then(
        ({ version }) => version,
        () => undefined,
      );
    const moves: Move[] = [];
    const left = (why: string): Item => ({ ...item, moves: [], state: 'impossible', why });
    let hasChanged = false;
    for (const { path, expected, wanted } of sides) {
      const seen = await look(path);
      if (!seen) return left('it cannot be read');
      if (isSame(seen, wanted)) continue;
      for (const version of [wanted, seen])
        if (version.is === 'unkept') return left(unkeptWords[version.why]);
      moves.push({ path, seen, wanted });
      hasChanged ||= !isSame(seen, expected);
    }
    if (moves.length === 0) return { ...item, moves, state: 'already' };
    const isUnsaved = moves.some(({ path }) => unsaved.has(join(top, path).normalize()));
    const why = (isUnsaved && 'it has unsaved edits') || (hasChanged && 'it has changed since') || caution;

    return { ...item, moves, state: why ? 'optional' : 'ready', why };
  };
  return pMap(goals, judge, { concurrency: 8 });
}

function undoing(change: Change): FileGoal {
  const { path, status, doubt, isOlder } = change;
  const actions = {
    added: 'remove',
    renamed: 'rename back',
    modified: 'restore',
    deleted: 'restore',
  } as const;
  const older = isOlder ? 'it is older than the turn, and may have been moved here' : undefined;
  return {
    path,
    action: actions[status],
    why: doubt ? doubtWords[doubt] : older,
    sides: differencesOf(change).map((one) => ({ path: one.path, expected: one.after, wanted: one.before })),
  };
}

function redoing({ path, sides }: FileGoal, steps: Map<string, Step>): FileGoal | [] {
  const back = sides
    .flatMap((side) => steps.get(side.path) ?? [])
    .map((step) => ({ path: step.path, expected: step.written, wanted: step.replaced }));
  if (back.length === 0) return [];
  return {
    path,
    action: back.every(({ wanted }) => wanted.is === 'absent') ? 'remove' : 'restore',
    sides: back,
  };
}
