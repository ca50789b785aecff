import type { Change } from '../../review/changes';
import type { Annotated, Annotation, Thread } from '../../review/comments';
import type { Caller } from './caller';

/** A caller's changed files. Their paths are relative to `top`, the root of the work tree. */
export interface CallerChanges {
  top: string;
  changes: Change[];
}

export interface Selected {
  path: string;
  selection: Record<string, number> | null;
  text: string;
}

/**
 * What tools ask of checkpoints and comments. Each method rejects with the reason if the caller has no
 * checkpoints.
 */
export interface Review {
  /** `selection` is what the user has selected in one of those files. */
  read(caller: Caller): Promise<CallerChanges & { threads: Thread[]; selection: Selected | null }>;
  /** The notes' paths are absolute. */
  annotate(caller: Caller, annotation: Annotation): Promise<Annotated>;
  /**
   * The caller's own changes in a folder. If a revision is given, or the caller's turns are not known, it
   * returns all that differs from a commit.
   */
  changesIn(
    caller: Caller,
    folder: string | undefined,
    revision?: string,
  ): Promise<CallerChanges & { journal: string; commit?: string }>;
}
