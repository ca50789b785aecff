import type { Diff, FileView, Image, Showing } from '../../base/showing';
import type { Level } from '../../roster/alerts';
import type { Asked, Asking } from '../../roster/questions';
import type { Deadline } from '../../terminals/results';
import type { Caller, PlacedCaller } from './caller';
import type { Review, Selected } from './review';

export type { Diff, FileView, Image, Level, Showing };

export const maxImageBytes = 50 * 1024 * 1024;

export interface Diagnostic {
  path: string;
  line: number;
  column: number;
  severity: (typeof severities)[number];
  message: string;
  source: string | null;
}

/** The most serious first. */
export const severities = ['error', 'warning', 'info', 'hint'] as const;

export interface EditorContext {
  active: Selected | null;
  open: { path: string; dirty: boolean }[];
  note?: string;
}

export interface TitleResult {
  title: string;
  state: 'shown' | 'pending';
  /** The program keeps writing titles of its own, or the user has renamed the tab. */
  why?: 'contested' | 'renamed';
}

/** What tools ask of the editor. */
export interface Editor {
  review: Review;
  folders(): string[];
  setTitle(caller: PlacedCaller, title: string): Promise<TitleResult>;
  /**
   * `line` is the line at which a text file opened. If the item was not shown at once, `deferred` tells where
   * it waits for the user.
   */
  show(caller: Caller, showing: Showing): Promise<{ line?: number; deferred?: string }>;
  /** False while the user types in a file, or has gone to another terminal than the caller's. */
  mayTakeKeyboard(caller: Caller): boolean;
  revealFolder(path: string): Promise<void>;
  context(): EditorContext;
  diagnostics(path?: string): Diagnostic[];
  /** Returns false if the user has muted the notification. */
  notify(caller: Caller, message: string, level: Level): Promise<boolean>;
  ask(caller: Caller, asking: Asking, deadline: Deadline): Promise<Asked>;
}
