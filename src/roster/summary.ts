// What a record means to the user and to tools.
import { plainLine, shorten } from '../base/text';
import { leadingTurn } from './judge';
import { type AgentRecord, type Evidence, type Phase, statusPrompt, type UserQuestion } from './record';

/** The values of `state` in a tool's result. */
export type AgentState = 'working' | 'needs_you' | 'done' | 'exited' | 'unknown';
export type Outcome = 'finished' | 'failed' | 'interrupted';

export interface Look {
  state: AgentState;
  outcome?: Outcome;
  words: string;
  /** The mark that goes before the title on the agent's tab. */
  mark?: string;
}

/** Listed from the phase that matters most to the one that matters least. `rankOf` relies on this order. */
export const looks: Record<Phase, Look> = {
  needs_you: { state: 'needs_you', words: 'needs you', mark: '🔔' },
  working: { state: 'working', words: 'working', mark: '◐' },
  failed: { state: 'done', outcome: 'failed', words: 'failed', mark: '✗' },
  finished: { state: 'done', outcome: 'finished', words: 'finished', mark: '✓' },
  interrupted: { state: 'done', outcome: 'interrupted', words: 'interrupted', mark: '■' },
  stopped: { state: 'done', words: 'stopped', mark: '□' },
  ready: { state: 'done', words: 'ready', mark: '○' },
  suspended: { state: 'unknown', words: 'suspended' },
  unknown: { state: 'unknown', words: 'state unknown' },
  exited: { state: 'exited', words: 'exited' },
};

/** Lower for a phase that matters more, where one tab holds several agents. */
export function rankOf(phase: Phase): number {
  return Object.keys(looks).indexOf(phase);
}

const maxRequestChars = 500;
/**
 * A status file shows a prompt within this time after the prompt's hook starts. A later status is about another prompt.
 */
export const statusLagMs = 1_500;

/** The questions of ask_user that the user has yet to answer, oldest first. */
export function openQuestions({ questions = [], phase }: AgentRecord): UserQuestion[] {
  return phase === 'exited' ? [] : questions.filter(({ reply }) => !reply);
}

/** An agent that waits in a call of ask_user needs the user, although its own sources say that it works. */
export function shownPhase(record: AgentRecord): Phase {
  return openQuestions(record).some(({ isAwaited }) => isAwaited) ? 'needs_you' : record.phase;
}

/**
 * What the agent waits for. A hook or a transcript comes first, since it names the call and a sequence or a title
 * cannot.
 */
export function wholeRequestOf(record: AgentRecord): string | undefined {
  const { phase, evidence } = record;
  const question = openQuestions(record).find(({ isAwaited }) => isAwaited);
  if (phase !== 'needs_you') return question && `Asks: ${question.text}`;
  const { sequence } = evidence;
  return (
    namedCall(evidence) ??
    (sequence?.state === 'asking' ? sequence.text : undefined) ??
    'Waits for your answer'
  );
}

/** What the agent waits for, as one short line. */
export function requestOf(record: AgentRecord): string | undefined {
  const text = wholeRequestOf(record);
  return text && shorten(plainLine(text), maxRequestChars);
}

/** The pending tool call, as a hook or a transcript has described it. */
export function namedCall(evidence: Evidence): string | undefined {
  const { turn, asked } = evidence;
  const prompt = statusPrompt(evidence);
  if (asked && prompt && asked.at >= prompt.since - statusLagMs) return asked.text;
  return turn?.state === 'asking' || turn?.state === 'calling' ? turn.text : undefined;
}

/** Why the agent's turn failed, if a source has said. */
export function failureReasonOf({ phase, evidence }: AgentRecord): string | undefined {
  if (phase !== 'failed') return undefined;
  return (evidence.turn?.state === 'failed' ? evidence.turn.text : undefined) ?? leadingTurn(evidence)?.text;
}

/** The answer of the turn that has just finished, and never that of an earlier one. */
export function answerOf({ phase, evidence: { turn } }: AgentRecord): string | undefined {
  return (phase === 'finished' || phase === 'exited') && turn?.state === 'finished' ? turn.text : undefined;
}

/** Since when the agent has needed the user, if it does. One that has failed needs the user until they have seen it. */
export function waitingSince(record: AgentRecord): number | undefined {
  const { phase, since, calledAt, unread } = record;
  const needs = phase === 'needs_you' || (phase === 'failed' && unread);
  const times = [needs ? since : undefined, calledAt, openQuestions(record)[0]?.at];
  const earliest = Math.min(...times.map((at) => at ?? Infinity));
  return earliest === Infinity ? undefined : earliest;
}

/**
 * The phase whose mark and icon an agent gets. Any agent that waits for the user has the bell, unless it has failed.
 */
export function markedPhase(phase: Phase, isWaiting: boolean): Phase {
  return isWaiting && phase !== 'failed' ? 'needs_you' : phase;
}

/** Of the agents in one tab, the one whose state matters most. */
export function foremost(records: AgentRecord[]): AgentRecord | undefined {
  const agents = records.filter(({ phase, agent, kind }) => phase !== 'exited' && (agent ?? kind));
  return agents.toSorted((a, b) => rankOf(shownPhase(a)) - rankOf(shownPhase(b)))[0];
}

/** As in "3m" or "2h". Nothing for less than a minute. */
export function durationOf(ms: number): string | undefined {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return undefined;
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}
