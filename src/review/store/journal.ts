import { join } from 'node:path';
import { isObject } from '../../base/json';
import type { Head } from '../../git/status';
import { JsonFile } from '../../system/json-file';
import type { ProcessRef } from '../../system/processes/table';
import type { Change, Doubt, Totals } from '../changes';
import type { Checkpoint } from '../checkpoint';
import { copiesOf, type Version } from '../version';
import type { Objects, Ref } from './objects';

/** A reference to a stored checkpoint, with the time at which taking it began. */
export interface Mark extends Ref {
  at: number;
}

/**
 * How a turn got its start checkpoint. With `held`, the agent waited for it. With `seen`, the agent did not wait, but
 * no file had changed yet. With `standIn`, the checkpoint from the end of the last turn is used instead. With `late`,
 * there was no earlier checkpoint, so the turn's first changes may be missing.
 */
export type Basis = 'held' | 'seen' | 'standIn' | 'late';

export interface OpenTurn {
  start: Mark;
  basis: Basis;
  /** When the turn was noticed. For a stand-in, that is long after `start` was taken. */
  at: number;
  prompt?: string;
  /** The files that changed between a stand-in and the turn's real start. Without this list, any file may have. */
  outside?: string[];
  /** When the agent's process was first found to have gone. */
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
  /** The first few submodules and nested repositories. The turn's checkpoints do not cover them. */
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

/** Whose journal it is. The journal of a worktree with no agent has only `top`. */
export interface Owner {
  top: string;
  agent?: ProcessRef;
  kind?: string;
  conversation?: string;
}

/** One agent's turns in one work tree. */
export interface Journal extends Omit<Owner, 'conversation'> {
  /** The ids of the agent's last few conversations. An agent that resumes one of them goes on with this journal. */
  conversations?: string[];
  updatedAt: number;
  /** The space that the journal's objects take on disk. */
  bytes: number;
  /** The work tree when the agent began. */
  base?: Mark;
  /** The work tree after the last turn or the last undo. */
  latest?: Mark;
  open?: OpenTurn;
  /** The turns that changed something, oldest first. */
  turns: Turn[];
  /** A stored `Authors`. */
  authors?: Ref;
  /** The end of the newest turn that is no longer kept. */
  droppedUntil?: number;
  /** How the latest turn went, if it is not among `turns` because it changed nothing or its checkpoint failed. */
  lastTurn?: { problem?: string; skipped?: number };
  /** The agent runs a hook at each prompt, and the answer to that hook can tell it what the user has undone. */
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

/** Every object that a journal needs, with its size. A damaged object counts as referring to no others. */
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

/** A system error may be temporary, so it is thrown on: no object may be removed because of it. */
function unlessDamaged(error: unknown): [] {
  if (error instanceof Error && 'code' in error) throw error;
  return [];
}
