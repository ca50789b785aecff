import type { Caller } from './caller';

export interface Question {
  caller: Caller;
  /** Completes "<the caller> wants to …". */
  wish: string;
  /** Any text. Whatever shows it makes it legible first. */
  detail?: string;
  /** The labels of the harmless and the harmful button. */
  no: string;
  yes: string;
  /** Offers to stop asking this agent questions that have this set. */
  offerAlways?: boolean;
  /** All that the question names, and what identifies it. An answer counts only for the subject that it was given about. */
  subject: string;
}

export type Answer = 'yes' | 'no' | 'unanswered' | 'changed';

export type Confirm = (question: Question, signal: AbortSignal) => Promise<Answer>;

export const answerMs = 120_000;
