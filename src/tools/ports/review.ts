import type { Change } from '../../review/changes';
import type { Annotated, Annotation, Thread } from '../../review/comments';
import type { Caller } from './caller';

/** Paths are from `top`. */
export interface CallerChanges {
  top: string;
  changes: Change[];
}

export interface Selected {
  path: string;
  selection: Record<string, number> | null;
  text: string;
}

/** What tools ask of checkpoints and comments. Each rejects with the reason if the caller has none. */
export interface Review {
  /** `selection` is what the user has selected in one of those files. */
  read(caller: Caller): Promise<CallerChanges & { threads: Thread[]; selection: Selected | null }>;
  /** The notes' paths are absolute. */
  annotate(caller: Caller, annotation: Annotation): Promise<Annotated>;
  /** Its own changes in a folder. With a revision, or if its turns are not known, all that differs from a commit. */
  changesIn(
    caller: Caller,
    folder: string | undefined,
    revision?: string,
  ): Promise<CallerChanges & { journal: string; commit?: string }>;
}
