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
  /** The id that its agent gave with this call. */
  conversation?: string;
  /** The program that it works for. A script has none. */
  agent?: AgentProcess;
}

export type PlacedCaller = Caller & { terminal: string };

export function isPlaced(caller: Caller): caller is PlacedCaller {
  return caller.terminal !== undefined;
}

/** A terminal, as the search for a caller needs it. */
export interface TerminalProcess extends ProcessRef {
  id: string;
  /** When this window came to hold it. A window that lost its client keeps an older time. */
  since: number;
}
