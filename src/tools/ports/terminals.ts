import type { AgentState } from '../../agents/definition';
import type { Caller } from './caller';

export interface TerminalInfo {
  id: string;
  name: string;
  cwd: string | null;
  busy: boolean;
  command: string | null;
  agent: string | null;
  state: AgentState | null;
}

/** A terminal as the user knows it. */
export interface Tab {
  /** Without a mark or a spinner. */
  name: string;
  /** What must not change while the user is asked. An agent's own titles blink, so they are no part of it. */
  steadyName: string;
  pid: number;
  /** How many terminals have that name, and which of them this is, from 1. */
  namesakes: number;
  rank: number;
}

export interface CommandRecord {
  command: string;
  /** Null while it runs, and where the shell did not say. */
  exit_code: number | null;
  running: boolean;
  output: string;
}

export interface Reading {
  commands: CommandRecord[];
  cursor: string;
  note?: string;
}

export type Outcome = Omit<CommandRecord, 'command'> & { cursor: string; note?: string };

export interface Deadline {
  ms: number;
  signal: AbortSignal;
}

export interface Sibling {
  prompt: string;
  agent?: string;
  cwd?: string;
  title?: string;
  worktree?: string | boolean;
  model?: string;
}

/** What tools ask of a window's terminals. Each is named by its id. */
export interface TerminalAccess {
  /** The id of the terminal with this id or name. Throws unless there is exactly one. */
  resolve(idOrName: string): string;
  list(): Promise<TerminalInfo[]>;
  /** `mayBeAsking` means that an agent there may be at a permission prompt, as it has been from `since`. */
  describe(id: string): Promise<TerminalInfo & { tab: Tab; mayBeAsking: boolean; since: number }>;
  read(id: string, lines: number, since?: string): Promise<Reading>;
  run(
    caller: Caller,
    job: { command: string; terminal?: string; cwd?: string },
    deadline: Deadline,
  ): Promise<Outcome & { terminal: string }>;
  wait(
    id: string,
    wanted: { text?: string; since?: string },
    deadline: Deadline,
  ): Promise<Outcome & { matched: boolean; state: AgentState | null }>;
  /** `key` is the bytes of a key, which follow the text after a pause. */
  send(id: string, input: { text?: string; key?: string }): Promise<void>;
  close(id: string): Promise<void>;
  startAgent(caller: Caller, sibling: Sibling): Promise<{ terminal: string; cwd?: string }>;
}
