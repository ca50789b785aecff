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
  /** The id that its agent gave with this call. */
  conversation?: string;
  /** The program that it works for. A script has none. */
  agent?: {
    /** The id of a known agent's definition. */
    kind?: string;
    process: ProcessRef;
    /** Started by another agent in the same terminal, whose state it must not disturb. */
    nested: boolean;
  };
}

/** `listed` means that it asked for the list of tools. */
export type CallerEvent = 'connected' | 'listed' | 'called' | 'disconnected';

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
