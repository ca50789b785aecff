import { join } from 'node:path';
import { isObject } from '../../base/json';
import type { Head } from '../../git/status';
import { JsonFile } from '../../system/json-file';
import type { ProcessRef } from '../../system/processes/table';
import type { Change, Doubt, Totals } from '../changes';
import type { Checkpoint } from '../checkpoint';
import { copiesOf, type Version } from '../version';
import type { Objects, Ref } from './objects';

/** A stored checkpoint, and when its taking began. */
export interface Mark extends Ref {
  at: number;
}

/**
 * What a turn's start is. The agent was `held` for it, or it was `seen` before any file had changed. Otherwise the
 * end of the last turn is its `standIn`, and with no such turn it is `late`.
 */
export type Basis = 'held' | 'seen' | 'standIn' | 'late';

export interface OpenTurn {
  start: Mark;
  basis: Basis;
  /** When it was noticed, which for a stand-in is long after `start`. */
  at: number;
  prompt?: string;
  /** What had changed between a stand-in and the turn. Without this list, anything may have. */
  outside?: string[];
  /** When its agent was first found to have gone. */
  goneBy?: number;
}

export interface Turn {
  /** The time of its start checkpoint. */
  at: number;
  endedAt: number;
  basis: Basis;
  prompt?: string;
  heads: [start: Head, end: Head];
  /** A list of `Change`. */
  changes: Ref;
  totals: Totals;
  /** How many files its checkpoints could not keep. */
  skipped: number;
  /** The first few submodules and nested repositories, of which it knows nothing. */
  repositories?: string[];
  /** A list of `Step`, oldest first: what has been undone, and not redone. */
  undone?: Mark;
  /** Undo Turn has run to its end. */
  isUndone?: boolean;
}

/** One file that undo has replaced, or was about to. */
export interface Step {
  path: string;
  replaced: Version;
  written: Version;
}

/** For each file that has changed since the agent began: whether a turn changed it, and who else may have. */
export type Authors = [path: string, author: { isOwn?: boolean; doubt?: Doubt }][];

/** Whose journal it is. That of a worktree with no agent has only `top`. */
export interface Owner {
  top: string;
  agent?: ProcessRef;
  kind?: string;
  conversation?: string;
}

/** One agent's turns in one work tree. */
export interface Journal extends Omit<Owner, 'conversation'> {
  /** The last few that its agent has had. Resuming any of them goes on here. */
  conversations?: string[];
  updatedAt: number;
  /** What its objects take on disk. */
  bytes: number;
  /** The work tree when the agent began, and after its last turn or the last undo. */
  base?: Mark;
  latest?: Mark;
  open?: OpenTurn;
  /** Only those that changed something, oldest first. */
  turns: Turn[];
  authors?: Ref;
  /** The end of the newest turn that is no longer kept. */
  droppedUntil?: number;
  /** How its latest turn went, if that is not among `turns`. */
  lastTurn?: { problem?: string; skipped?: number };
  /** Its prompts come through a hook, which can tell it things. */
  isHeld?: boolean;
  /** What the user has undone or redone, and the agent has yet to hear of. */
  untold?: [path: string, what: 'undone' | 'redone'][];
}

export const journalName = 'journal.json';

export function journalFile(folder: string): JsonFile<Journal | undefined> {
  return new JsonFile<Journal | undefined>(join(folder, journalName), {
    version: 1,
    empty: undefined,
    dispensable: true,
    parse: (data) =>
      typeof data.top === 'string' && Array.isArray(data.turns) && data.turns.every(isObject)
        ? (data as unknown as Journal)
        : undefined,
  });
}

/** Every object that a journal needs, with its size. One that is damaged names no others. */
export async function neededObjects(journal: Journal, objects: Objects): Promise<Map<string, number>> {
  const needed = new Map<string, number>();
  const follow = async <T>(ref: Ref | undefined, named: (data: T) => [string, number][]): Promise<void> => {
    if (!ref || needed.has(ref.hash)) return;
    needed.set(ref.hash, ref.size);
    for (const [hash, size] of await objects.readJson<T>(ref).then(named, unlessDamaged))
      needed.set(hash, size);
  };
  for (const mark of [journal.base, journal.latest, journal.open?.start])
    await follow<Checkpoint>(mark, ({ files, sizes }) => [
      ...copiesOf(files.map(([, version]) => version)),
      ...(sizes ? [[sizes.hash, sizes.size] as [string, number]] : []),
    ]);
  for (const { changes, undone } of journal.turns) {
    await follow<Change[]>(changes, (list) => copiesOf(list.flatMap(({ before, after }) => [before, after])));
    await follow<Step[]>(undone, (steps) =>
      copiesOf(steps.flatMap(({ replaced, written }) => [replaced, written])),
    );
  }
  await follow(journal.authors, () => []);
  return needed;
}

/** An error of the system's may pass, so nothing may be removed on its account. */
function unlessDamaged(error: unknown): [] {
  if (error instanceof Error && 'code' in error) throw error;
  return [];
}
