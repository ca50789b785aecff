import type { AgentState } from '../../agents/definition';
import type { ProcessRef } from '../../system/processes/table';
import type { PaneRef } from '../../tools/ports/caller';
import type { Showing } from '../../tools/ports/editor';

/** What is known about the agent in one terminal, or in one tmux pane of it. It is stored as it is. */
export interface Row {
  key: string;
  terminal: string;
  shell: ProcessRef;
  pane?: PaneRef;
  name: string;
  kind?: string;
  /** A script has none, and neither has an agent that is still starting. */
  agent?: ProcessRef;
  cwd?: string;
  title?: string;
  titledBy?: 'prompt' | 'agent' | 'user';
  titledAt: number;
  state: AgentState;
  /** When it entered that state. */
  since: number;
  message?: string;
  /** It has said or finished something since the user last looked. */
  unread?: boolean;
  /** When it called the user, if they have not come yet. */
  calledAt?: number;
  /** Until then, being idle means only that its prompt has not reached it. */
  expectUntil?: number;
  muted?: boolean;
  /** Whether a known agent has Termspan's tools. It is left out while the agent may still be starting. */
  connected?: boolean;
  conversation?: string;
  /** The title of the agent that started it. */
  startedBy?: string;
  /** What it has asked to show, while that waits for the user. */
  waiting?: Showing[];
}

/** Since when it has needed the user, if it does. */
export function waitingSince({ state, since, calledAt }: Row): number | undefined {
  return state === 'needs_you' ? Math.min(since, calledAt ?? since) : calledAt;
}

export const stateWords: Record<AgentState, string> = {
  working: 'working',
  needs_you: 'needs you',
  done: 'done',
  exited: 'exited',
  unknown: 'state unknown',
};
