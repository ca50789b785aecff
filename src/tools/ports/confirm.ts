import type { Caller } from './caller';

export interface Question {
  caller: Caller;
  /** Completes "<the caller> wants to …". */
  wish: string;
  /** Untrusted text. The code that shows it passes it through `legible` first. */
  detail?: string;
  /** The labels of the harmless and the harmful button. */
  no: string;
  yes: string;
  /**
   * Offers a button that allows this question, and this agent's later questions that also set `offerAlways`.
   */
  offerAlways?: boolean;
  /** Identifies all that the question names. An answer counts only while the subject stays the same. */
  subject: string;
}

export type Answer = 'yes' | 'no' | 'unanswered' | 'changed';

export type Confirm = (question: Question, signal: AbortSignal) => Promise<Answer>;

export const answerMs = 120_000;
