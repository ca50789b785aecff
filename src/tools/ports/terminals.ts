import type { AgentState, Outcome } from '../../roster/summary';
import type { Deadline, Reading, WaitOutcome } from '../../terminals/results';
import type { ToolQuestion } from '../tool';
import type { Caller, PaneRef } from './caller';

/**
 * The status of the agent in a terminal. A field is null if there is no agent, or if the field does not
 * apply.
 */
export interface AgentStatus {
  state: AgentState | null;
  outcome: Outcome | null;
  /**
   * What the agent is waiting for. A list of terminals gives one line of it, and a wait gives all that is
   * known.
   */
  request: string | null;
}

export interface TerminalInfo extends AgentStatus {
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
  /** The tab's name without a state mark or a spinner. */
  name: string;
  /**
   * A name that must not change while the user is asked. It leaves out an agent's own titles, because those
   * blink.
   */
  steadyName: string;
  pid: number;
  /**
   * `namesakes` counts the terminals with this name, and `rank` is this one's position among them, from 1.
   */
  namesakes: number;
  rank: number;
}

/** An agent that another agent starts with start_agent. */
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
  /** Waits until the first of these terminals stops. */
  wait(
    ids: string[],
    wanted: { text?: string; since?: string },
    deadline: Deadline,
  ): Promise<
    WaitOutcome & AgentStatus & { terminal: string; matched: boolean; answer?: string; reason?: string }
  >;
  /** What the user has to agree to before this is typed, if anything. */
  questionFor(id: string, input: Keystrokes): Promise<ToolQuestion | undefined>;
  /**
   * Like `questionFor`, for a tmux pane whose process is `pid`. `isSeries` says that more is typed there
   * straight afterwards.
   */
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
