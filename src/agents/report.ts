// The common terms into which adapters translate whatever their agents say.
/** Where a report comes from. */
export type Source =
  /** The agent ran `termspan hook`. */
  | 'hook'
  /** A file in which the agent, or our plugin in it, keeps its current state. */
  | 'status'
  /** The agent's own record of the conversation. */
  | 'transcript'
  /** A state sequence (OSC 7501) in the terminal's output. */
  | 'sequence'
  /** The title that the agent gives its terminal or its tmux pane. */
  | 'title'
  /** A call of one of Termspan's tools. */
  | 'call';

/** Where the latest turn stands. `calling` means that a tool has been called, and may be waiting for approval. */
export type TurnState = 'none' | 'running' | 'calling' | 'asking' | 'finished' | 'failed' | 'interrupted';

/**
 * What the agent does at the moment, from a source that knows nothing of turns. `answered` is "no longer waiting",
 * and `inMenu` means that the user has opened one of its menus, which hides whether it works.
 */
export type Activity = 'busy' | 'waiting' | 'answered' | 'inMenu' | 'idle';

/** What one hook, title or line of a file says. */
export interface Facts {
  turn?: TurnState;
  /** The request of a turn that is calling or asking, the answer of a finished one, or why one failed. */
  text?: string;
  /** More of a request than fits in a sentence, such as a diff. */
  detail?: string;
  activity?: Activity;
  /** What the user typed to begin the turn. */
  prompt?: string;
  conversation?: string;
  /** The path of the conversation's file. */
  transcript?: string;
  /** The conversation's own name, and whether the user chose it. */
  name?: { text: string; chosen: boolean };
  cwd?: string;
  contextTokens?: number;
  /** The model's name, in the form that the agent's own --model takes. */
  model?: string;
}

export interface Report extends Facts {
  source: Source;
  /** When it happened, which may be long before it is read. */
  at: number;
}

export const maxAnswerBytes = 32 * 1024;

/** An id goes on a command line and in a file's name, where it must not pass for a flag or a path. */
export function isConversationId(id: unknown): id is string {
  return typeof id === 'string' && /^\w[\w-]{0,99}$/.test(id);
}
