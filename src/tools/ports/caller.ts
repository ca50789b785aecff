import type { AgentProcess } from '../../agents/processes';
import type { ProcessRef } from '../../system/processes/table';
import type { PaneRef } from '../../tmux/objects';

export type { PaneRef };

/** The process at the other end of a connection, and where it runs at this moment. */
export interface Caller {
  /** The same for every connection of one agent. */
  id: string;
  name: string;
  cwd?: string;
  /** The id of its terminal in this window. */
  terminal?: string;
  pane?: PaneRef;
  /** No client at all is attached to its pane's session. */
  isDetached?: boolean;
  /** The conversation id that the agent sent with this call. */
  conversation?: string;
  /** The agent that the calling process belongs to. It is absent when a script calls. */
  agent?: AgentProcess;
}

/** A caller whose terminal is known. */
export type PlacedCaller = Caller & { terminal: string };

export function isPlaced(caller: Caller): caller is PlacedCaller {
  return caller.terminal !== undefined;
}

/** A terminal's process, which the search for a caller's terminal compares with the caller's ancestors. */
export interface TerminalProcess extends ProcessRef {
  id: string;
  /** When this window took the terminal over. A window that has lost its client keeps an older time. */
  since: number;
}
