import type { AgentState, Outcome } from '../../roster/summary';
import type { Deadline, Reading, WaitOutcome } from '../../terminals/results';
import type { ToolQuestion } from '../tool';
import type { Caller, PaneRef } from './caller';

/** How the agent in a terminal stands. Each is null where there is none, or it does not apply. */
export interface AgentStanding {
  state: AgentState | null;
  outcome: Outcome | null;
  /** What it waits for: one line in a list, and all that is known after a wait. */
  request: string | null;
}

export interface TerminalInfo extends AgentStanding {
  id: string;
  name: string;
  cwd: string | null;
  busy: boolean;
  command: string | null;
  agent: string | null;
  title: string | null;
  branch: string | null;
  started_by: string | null;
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

export interface Sibling {
  prompt: string;
  agent?: string;
  cwd?: string;
  title?: string;
  worktree?: string | boolean;
  model?: string;
}

export type StartedSibling = { terminal: string; cwd?: string; branch: string | null; note?: string };

/** `key` is a key's name. It is pressed after the text. */
export interface Keystrokes {
  text?: string;
  key?: string;
}

/** What tools ask of a window's terminals. Each is named by its id. */
export interface TerminalAccess {
  /** The id of the terminal with this id or name. Throws unless there is exactly one. */
  resolve(idOrName: string): string;
  list(): Promise<TerminalInfo[]>;
  describe(id: string): Promise<TerminalInfo & { tab: Tab }>;
  read(id: string, lines: number, since?: string): Promise<Reading & { answer?: string }>;
  run(
    caller: Caller,
    job: { command: string; terminal?: string; cwd?: string },
    deadline: Deadline,
  ): Promise<WaitOutcome & { terminal: string }>;
  /** Waits for the first of these to stop. */
  wait(
    ids: string[],
    wanted: { text?: string; since?: string },
    deadline: Deadline,
  ): Promise<
    WaitOutcome & AgentStanding & { terminal: string; matched: boolean; answer?: string; reason?: string }
  >;
  /** What the user has to agree to before this is typed, if anything. */
  questionFor(id: string, input: Keystrokes): Promise<ToolQuestion | undefined>;
  /** The same for a tmux pane whose process is `pid`. With `isSeries`, more is typed there straight afterwards. */
  questionForPane(
    pane: PaneRef & { pid: number },
    input: Keystrokes,
    isSeries: boolean,
  ): Promise<ToolQuestion | undefined>;
  send(
    caller: Caller,
    id: string,
    input: Keystrokes,
    isAgreed: boolean,
  ): Promise<{ queued: boolean; note?: string }>;
  close(id: string): Promise<void>;
  startAgent(caller: Caller, sibling: Sibling, signal: AbortSignal): Promise<StartedSibling>;
}
