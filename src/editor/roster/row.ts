import type { AgentState } from '../../tools/ports/agents';
import type { PaneRef, ProcessRef } from '../../tools/ports/caller';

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
  unread?: boolean;
}
