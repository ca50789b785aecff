// The record that the roster keeps for each agent, and the evidence from which its phase is worked out.
import type { Activity, Source, TurnState } from '../agents/report';
import type { Showing } from '../base/showing';
import type { ProcessRef } from '../system/processes/table';
import type { LaunchFacts } from './launch-facts';

/** The state that the user is shown. `stopped` is the end of a turn whose outcome no source has reported. */
export type Phase =
  | 'unknown'
  | 'ready'
  | 'working'
  | 'needs_you'
  | 'finished'
  | 'failed'
  | 'interrupted'
  | 'stopped'
  | 'suspended'
  | 'exited';

export interface Pane {
  readonly socket: string;
  readonly id: string;
}

/** The terminal that shows an agent. */
export interface Place {
  readonly terminal: string;
  readonly shell: ProcessRef;
}

/** The `terminal` of an agent in a detached tmux session, and of a caller from outside the editor. */
export const noTerminal = '';
export const nowhere: Place = { terminal: noTerminal, shell: { pid: 0, start: '' } };

/** The state of an agent's latest turn, as one source has reported it. */
export interface Turn {
  readonly state: TurnState;
  readonly text?: string;
  readonly detail?: string;
  readonly source: Source;
  readonly at: number;
}

/** The newest report from each kind of source. `judge.ts` works out the phase from these. */
export interface Evidence {
  /** The turn according to hooks and files. This evidence outlasts a reload. */
  readonly turn?: Turn;
  /** The turn according to the terminal's state sequences. A reload discards this evidence. */
  readonly sequence?: Turn;
  /** `since` is when the activity began, and `at` is when it was last confirmed. */
  readonly activity?: {
    readonly is: Activity;
    readonly source: Source;
    readonly since: number;
    readonly at: number;
  };
  /** The last request that a hook named. A subagent's stays open while the main agent's turn goes on or ends. */
  readonly asked?: { readonly text: string; readonly at: number };
  /** The agent's hooks run, so a wait for approval would have been reported. */
  readonly hasHooks?: boolean;
  readonly turnBeganAt?: number;
  readonly presence?: 'suspended' | 'exited';
}

/** One change of phase, as the log and the row's menu explain it. */
export interface Change {
  readonly at: number;
  readonly to: Phase;
  readonly source: string;
  readonly rule: string;
}

export type AlertKind = 'needs_you' | 'failed' | 'done';

export type TitledBy = 'prompt' | 'agent' | 'user';

/** A question from ask_user. */
export interface UserQuestion {
  readonly id: string;
  readonly text: string;
  readonly options?: string[];
  readonly at: number;
  /** A call waits for the answer at this moment. */
  readonly isAwaited?: boolean;
  /** The user's reply, which is kept until a call fetches it. With no `answer`, the user has declined. */
  readonly reply?: { readonly answer?: string; readonly reason?: string };
}

/** A message of the user's that waits for the agent's input prompt. */
export interface QueuedMessage {
  readonly text: string;
  readonly at: number;
  /** `held`: the user has been in the agent's tab since, and must agree before it is sent. */
  readonly stage?: 'held' | 'agreed';
}

/** What is known about the agent in one terminal, or in one tmux pane of it. Only `reduce` makes the next one. */
export interface AgentRecord extends Place {
  readonly key: string;
  readonly pane?: Pane;
  readonly name: string;
  /** The id of the adapter that recognised it. */
  readonly kind?: string;
  /** The id of the user's own agent that started it, if that is another. */
  readonly launchedAs?: string;
  /** The agent's process. It is absent for a script, and for an agent that is still starting. */
  readonly agent?: ProcessRef;
  /** When that process started. Whatever the agent's files say of an earlier time is about an earlier run. */
  readonly startedAt?: number;
  readonly launch?: LaunchFacts;
  readonly cwd?: string;
  readonly title?: string;
  readonly titledBy?: TitledBy;
  readonly titledAt: number;
  /** The title of the agent that started it. */
  readonly startedBy?: string;

  readonly phase: Phase;
  /** When the agent entered that phase. */
  readonly since: number;
  readonly evidence: Evidence;
  readonly changes: readonly Change[];
  /**
   * The last stop that the user was alerted to. `at` is the time of its cause, and `isOver` means that work has gone on
   * since.
   */
  readonly alerted?: { readonly kind: AlertKind; readonly at: number; readonly isOver?: boolean };
  /**
   * Termspan sent the agent a prompt at the time `at`. Up to `until`, being idle means only that the prompt has not
   * arrived.
   */
  readonly expected?: { readonly at: number; readonly until: number };

  /** `folder` is where the conversation began, which is where it resumes. */
  readonly conversation?: {
    readonly id: string;
    readonly at: number;
    readonly folder?: string;
    readonly isResumed?: boolean;
  };
  readonly conversationName?: string;
  readonly transcript?: string;
  /** The agent's whole last answer, from whichever turn gave one. */
  readonly answer?: string;
  readonly contextTokens?: number;
  /** The first model that this process named, and the latest. */
  readonly model?: { readonly first: string; readonly last: string };
  /** The time of the report that each detail is from, so that an older one cannot replace it. */
  readonly toldAt: Readonly<
    Partial<Record<'prompt' | 'cwd' | 'name' | 'context' | 'model' | 'transcript', number>>
  >;

  /** What the agent last said with notify_user. */
  readonly message?: string;
  /** The agent has said or finished something since the user last looked. */
  readonly unread?: boolean;
  /** When the agent called notify_user, if the user has not come to it yet. */
  readonly calledAt?: number;
  readonly muted?: boolean;
  /**
   * Whether a built-in agent has Termspan's tools. Until `connectBy` the agent may be starting, so this is not set to
   * false.
   */
  readonly connected?: boolean;
  readonly connectBy?: number;
  /** The files, images and diffs that the agent has asked to show, and that wait for the user. */
  readonly waiting?: readonly Showing[];
  readonly questions?: readonly UserQuestion[];
  readonly queued?: readonly QueuedMessage[];
}

/** The fields that say which process a record is about. */
export type Identity = Pick<AgentRecord, 'agent' | 'startedAt' | 'kind' | 'launchedAs' | 'connectBy'>;

export type NewRecord = Pick<AgentRecord, 'key' | 'terminal' | 'shell' | 'name'> & Partial<AgentRecord>;

export function newRecord(fields: NewRecord, now: number): AgentRecord {
  return { titledAt: 0, phase: 'unknown', since: now, evidence: {}, changes: [], toldAt: {}, ...fields };
}

export function isDetached({ pane, terminal }: AgentRecord): boolean {
  return pane !== undefined && terminal === noTerminal;
}

/** The wait that the agent's status file shows, if that file says that a prompt is on the screen. */
export function statusPrompt({ activity }: Evidence): Evidence['activity'] {
  return activity?.source === 'status' && activity.is === 'waiting' ? activity : undefined;
}

/** Whether a turn has begun and has not ended. */
export function isOpen(turn: Pick<Turn, 'state'> | undefined): boolean {
  return turn?.state === 'running' || turn?.state === 'calling' || turn?.state === 'asking';
}
