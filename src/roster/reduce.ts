// The events that can happen to an agent, and the pure function that turns each into the agent's next record.
import type { Report } from '../agents/report';
import type { Showing } from '../base/showing';
import { judge, leadingTurn, type Verdict } from './judge';
import type { LaunchFacts } from './launch-facts';
import {
  type AgentRecord,
  type AlertKind,
  type Change,
  type Identity,
  type Phase,
  type Place,
  type QueuedMessage,
  type TitledBy,
  type UserQuestion,
} from './record';
import { namedCall } from './summary';
import { takeReport } from './take-report';

export type Event =
  /**
   * The agent's hooks, files, state sequences, titles or calls have reported something. A batch is judged once, at its
   * end.
   */
  | { type: 'reported'; reports: Report[] }
  /**
   * The record has been loaded from its stored row, after a reload or an attach. `reports` is the agent's current
   * state.
   */
  | { type: 'restored'; place: Place; reports: Report[] }
  /** The agent's pane is now shown in another terminal, or in none. */
  | { type: 'attached'; place: Place }
  /** The agent's process has appeared. */
  | { type: 'started'; identity: Identity }
  /** The command line and the environment of that process have been read. */
  | { type: 'examined'; launch: LaunchFacts }
  | { type: 'suspended' | 'continued' | 'exited' }
  /** The agent has connected to the MCP server. One that Termspan does not know gives its name with its calls. */
  | { type: 'connected'; name?: string }
  /** Termspan has sent the agent a prompt. */
  | { type: 'prompted'; waitMs: number }
  | { type: 'renamed'; title?: string; by: TitledBy }
  /** A stored title has been found for the agent's conversation. */
  | { type: 'recalled'; conversation: string; title: string; by?: TitledBy }
  /** The agent has called notify_user. */
  | { type: 'called'; message: string; isSeen: boolean }
  /** `seen`: the user has come to the agent. `missed`: the user was elsewhere when it stopped. */
  | { type: 'seen' | 'missed' }
  | { type: 'muted'; muted: boolean }
  /** The list of what the agent waits to show has changed. */
  | { type: 'held'; waiting: Showing[]; isNews: boolean }
  /** The agent's questions for the user, or the user's messages for the agent, have changed. */
  | { type: 'asked'; questions: UserQuestion[] }
  | { type: 'queued'; messages: QueuedMessage[] }
  /** The time that a `recheck` effect asked for has come. */
  | { type: 'recheck' };

export type Effect =
  | { type: 'alert'; kind: AlertKind }
  | { type: 'log'; from: Phase; change: Change }
  /** Look up the stored title of this conversation. */
  | { type: 'recall'; conversation: string }
  /** Send a `recheck` event at this time, because the passing of time alone may change the record. */
  | { type: 'recheck'; at: number };

/** The roster's records, and the one way to change them. */
export interface Records {
  all(): AgentRecord[];
  get(key: string): AgentRecord | undefined;
  dispatch(key: string, event: Event): AgentRecord | undefined;
}

export interface Step {
  record: AgentRecord;
  effects: Effect[];
}

/** An alert waits this long, for the request or the reason that another source brings a moment later. */
const alertDelayMs = 250;
/** On a busy machine, the hook that names a request can take this long to start. */
const unnamedDelayMs = 1_500;
/** Reports of one kind that lie this close together, with no new turn between them, describe the same stop. */
const sameStopMs = 2_000;
const maxChanges = 8;
const alertKinds: Partial<Record<Phase, AlertKind>> = {
  needs_you: 'needs_you',
  failed: 'failed',
  finished: 'done',
  stopped: 'done',
};

/** The only way in which a record changes. It is pure: whatever else has to happen is among the effects. */
export function reduce(record: AgentRecord, event: Event, now: number): Step {
  const changed = apply(record, event, now);
  const verdict = judge(changed, now);
  const effects: Effect[] = [];
  let next = withExpectations(changed, verdict, now);
  if (verdict.phase !== record.phase) {
    const change = { at: now, to: verdict.phase, source: verdict.source, rule: verdict.rule };
    next = {
      ...next,
      phase: verdict.phase,
      since: now,
      changes: [...next.changes, change].slice(-maxChanges),
    };
    effects.push({ type: 'log', from: record.phase, change });
  }
  if (next.alerted?.kind === 'needs_you' && verdict.phase === 'working' && verdict.at > next.alerted.at)
    next = { ...next, alerted: { ...next.alerted, isOver: true } };
  const stop = unalertedStop(next, verdict);
  const isUnnamed = stop?.kind === 'needs_you' && next.evidence.hasHooks && !namedCall(next.evidence);
  const delayMs = isUnnamed ? unnamedDelayMs : alertDelayMs;
  const alertAt = stop && next.since + delayMs;
  if (stop && Math.abs(now - next.since) >= delayMs) {
    next = { ...next, alerted: stop };
    effects.push({ type: 'alert', kind: stop.kind });
  }
  const conversation = next.conversation?.id;
  if (conversation && conversation !== record.conversation?.id)
    effects.push({ type: 'recall', conversation });
  const due = [verdict.recheckAt, alertAt, next.connectBy, next.expected?.until].filter(
    (at): at is number => at !== undefined && at > now,
  );
  if (due.length > 0) effects.push({ type: 'recheck', at: Math.min(...due) });
  return { record: next, effects };
}

function apply(record: AgentRecord, event: Event, now: number): AgentRecord {
  const { evidence } = record;
  const hasExited = evidence.presence === 'exited';
  switch (event.type) {
    case 'reported':
      return hasExited
        ? record
        : event.reports.reduce((next, report) => takeReport(next, report, now), record);
    case 'restored':
      return apply(
        {
          ...withoutOutputEvidence(record),
          ...event.place,
          questions: record.questions?.map((question) => ({ ...question, isAwaited: false })),
        },
        { type: 'reported', reports: event.reports },
        now,
      );
    case 'attached':
      return { ...record, ...event.place };
    case 'started':
      return { ...record, ...event.identity, launch: undefined };
    case 'examined':
      return { ...record, launch: event.launch };
    case 'suspended':
    case 'exited':
      return hasExited ? record : { ...record, evidence: { ...evidence, presence: event.type } };
    case 'continued':
      return hasExited ? record : { ...record, evidence: { ...evidence, presence: undefined } };
    case 'connected':
      if (record.kind) return { ...record, connected: true, connectBy: undefined };
      return { ...record, name: event.name ?? record.name };
    case 'prompted':
      return { ...record, expected: { at: now, until: now + event.waitMs } };
    case 'renamed':
      if (record.titledBy === 'user' && event.by !== 'user') return record;
      return { ...record, title: event.title, titledBy: event.title ? event.by : undefined, titledAt: now };
    case 'recalled':
      return takesStoredTitle(record, event)
        ? { ...record, title: event.title, titledBy: event.by, titledAt: now }
        : record;
    case 'called':
      return {
        ...record,
        message: event.message,
        ...(!event.isSeen && { unread: true, calledAt: record.calledAt ?? now }),
      };
    case 'seen':
      return { ...record, unread: undefined, calledAt: undefined };
    case 'missed':
      return { ...record, unread: true };
    case 'muted':
      return { ...record, muted: event.muted || undefined };
    case 'held':
      return { ...record, waiting: event.waiting, unread: event.isNews || record.unread };
    case 'asked':
      return { ...record, questions: event.questions.length > 0 ? event.questions : undefined };
    case 'queued':
      return { ...record, queued: event.messages.length > 0 ? event.messages : undefined };
    case 'recheck':
      return record;
  }
}

/**
 * Drops the evidence that came from the terminal's output. VS Code 1.139 does not resume that stream after a reload, so
 * the evidence would go stale.
 */
function withoutOutputEvidence(record: AgentRecord): AgentRecord {
  const { turn, sequence, activity } = record.evidence;
  // A transcript does not show a wait for approval, but it does show when the call is over.
  const isStillAsking = turn?.state === 'calling' && sequence?.state === 'asking';
  return {
    ...record,
    evidence: {
      ...record.evidence,
      turn: isStillAsking ? { ...turn, state: 'asking' } : turn,
      sequence: undefined,
      activity: activity?.source === 'title' ? undefined : activity,
    },
  };
}

/** A title that was chosen in this run stays, unless the stored one is the user's and this one is not. */
function takesStoredTitle(
  record: AgentRecord,
  { conversation, by }: Extract<Event, { type: 'recalled' }>,
): boolean {
  if (conversation !== record.conversation?.id || record.titledBy === 'user') return false;
  return by === 'user' || record.titledBy !== 'agent';
}

/** Stops waiting for the agent to connect, or to begin on a prompt, once that has happened or its time is up. */
function withExpectations(record: AgentRecord, verdict: Verdict, now: number): AgentRecord {
  const { connectBy, expected } = record;
  const turn = leadingTurn(record.evidence);
  const isTakenUp =
    expected && verdict.at > expected.at && (verdict.phase === 'working' || (turn?.at ?? 0) > expected.at);
  return {
    ...record,
    ...(connectBy !== undefined &&
      now >= connectBy && { connected: record.connected ?? false, connectBy: undefined }),
    ...(expected &&
      ((isTakenUp && verdict.phase !== 'ready') || now >= expected.until) && { expected: undefined }),
  };
}

/** The stop that the agent is at, unless the user has been told of it. */
function unalertedStop(record: AgentRecord, verdict: Verdict): AgentRecord['alerted'] {
  const kind = alertKinds[verdict.phase];
  if (!kind || verdict.isProvisional) return undefined;
  const { alerted, evidence } = record;
  const turn = leadingTurn(evidence);
  const isAsked = kind === 'needs_you' && turn?.state === 'asking';
  // A title that is read again, as after a reload, has the time of that reading and not of the request.
  const at = isAsked ? turn.at : Math.min(verdict.at, verdict.source === 'title' ? record.since : Infinity);
  if (!alerted) return { kind, at };
  // A sequence is timed by its arrival, which can be long after a file has reported the same ending.
  const isMuchLater = at > alerted.at + sameStopMs && (kind === 'needs_you' || verdict.source !== 'sequence');
  const isNewStop =
    kind !== alerted.kind || alerted.isOver || isMuchLater || (evidence.turnBeganAt ?? 0) > alerted.at;
  return at > alerted.at && isNewStop ? { kind, at } : undefined;
}
