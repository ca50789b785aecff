import { isConversationId, maxAnswerBytes, type Report } from '../agents/report';
import { headAndTail, plainLine, shorten } from '../base/text';
import { type AgentRecord, type Evidence, isOpen, statusPrompt, type Turn } from './record';

// Merges one report into a record. Reports come late, twice and out of order. So each part of a record keeps the time
// of its report, and only a later report replaces it.

const maxReasonChars = 500;
const maxRequestBytes = 8 * 1024;
export const maxTitleChars = 200;
/** A time this far ahead is from before the clock was set back, and would otherwise block every report. */
const futureMs = 5_000;
const lateSequenceMs = 2_000;
const sameEndingMs = 3_000;

export function firstWords(prompt: string): string | undefined {
  const line = plainLine(prompt.replace(/<hook_context>[^]*?<\/hook_context>/g, ''));
  return shorten(line.split(/\s+/).slice(0, 6).join(' '), 40) || undefined;
}

export function takeReport(record: AgentRecord, report: Report, now: number): AgentRecord {
  const isNewerThan = (time: number | undefined): boolean =>
    time === undefined || report.at >= time || time > now + futureMs;
  const { conversation } = report;
  let next = record;
  if (isConversationId(conversation) && conversation !== record.conversation?.id) {
    if (!isNewerThan(record.conversation?.at)) return record;
    next = inConversation(record, conversation, report);
  }
  next = withDetails(next, report, isNewerThan);
  const evidence = withEvidence(next, report, isNewerThan);
  const { turn } = evidence;
  return { ...next, evidence, answer: (turn?.state === 'finished' && turn.text) || next.answer };
}

/**
 * Moves the record to another conversation. What it holds of the previous one is dropped, and what has happened since
 * the new one began is kept.
 */
function inConversation(record: AgentRecord, id: string, { at, source, cwd }: Report): AgentRecord {
  const conversation = { id, at, folder: cwd };
  if (!record.conversation) return { ...record, conversation };
  const { turn, sequence } = record.evidence;
  const none = (from: Turn['source']): Turn => ({ state: 'none', source: from, at: 0 });
  return {
    ...record,
    ...(record.titledAt < at && { title: undefined, titledBy: undefined, titledAt: at, message: undefined }),
    conversation,
    conversationName: undefined,
    transcript: undefined,
    answer: undefined,
    contextTokens: undefined,
    toldAt: {},
    evidence: {
      ...record.evidence,
      turn: turn && turn.at >= at ? turn : none(source),
      sequence: sequence && sequence.at < at ? none('sequence') : sequence,
    },
  };
}

function withDetails(
  record: AgentRecord,
  report: Report,
  isNewerThan: (time?: number) => boolean,
): AgentRecord {
  const { at, transcript, cwd, contextTokens, model, prompt, name } = report;
  let next = record;
  const take = (detail: keyof AgentRecord['toldAt'], fields: Partial<AgentRecord>): void => {
    if (isNewerThan(next.toldAt[detail]))
      next = { ...next, ...fields, toldAt: { ...next.toldAt, [detail]: at } };
  };
  if (transcript) take('transcript', { transcript });
  if (contextTokens) take('context', { contextTokens });
  if (model && at >= (record.startedAt ?? 0))
    take('model', { model: { first: next.model?.first ?? model, last: model } });
  if (cwd && at >= (record.startedAt ?? 0)) {
    const { conversation } = next;
    take('cwd', {
      cwd,
      conversation: conversation && { ...conversation, folder: conversation.folder ?? cwd },
    });
  }
  if (prompt && at !== next.toldAt.prompt) take('prompt', afterPrompt(next, prompt, at));
  if (name) take('name', named(next, name, at));
  return next;
}

/**
 * A prompt titles an agent that has no title. It also clears earlier news, since whoever types a prompt has seen that.
 */
function afterPrompt(record: AgentRecord, prompt: string, at: number): Partial<AgentRecord> {
  const title = record.title ? undefined : firstWords(prompt);
  const newsAt = Math.max(record.calledAt ?? 0, record.alerted?.at ?? 0, record.startedAt ?? 0);
  return {
    ...(title && { title, titledBy: 'prompt', titledAt: at }),
    ...(at > newsAt && { message: undefined, unread: undefined, calledAt: undefined }),
  };
}

/**
 * A conversation name that the user gave becomes the title. One that the agent made up replaces only a title that was
 * taken from a prompt.
 */
function named(record: AgentRecord, name: NonNullable<Report['name']>, at: number): Partial<AgentRecord> {
  const text = shorten(plainLine(String(name.text)), maxTitleChars);
  if (!text || text === record.conversationName) return {};
  const { titledBy, titledAt } = record;
  const replaces = name.chosen
    ? titledBy !== 'user' || at >= titledAt
    : titledBy === undefined || titledBy === 'prompt';
  return {
    conversationName: text,
    ...(replaces && { title: text, titledBy: name.chosen ? 'user' : 'prompt', titledAt: at }),
  };
}

function withEvidence(
  record: AgentRecord,
  report: Report,
  isNewerThan: (time?: number) => boolean,
): Evidence {
  const { source, at } = report;
  let { evidence } = record;
  if (source === 'sequence')
    return isNewerThan(evidence.sequence?.at) ? withSequence(evidence, report) : evidence;
  if (source === 'hook') evidence = { ...evidence, hasHooks: true };
  if (isNewerThan(evidence.asked?.at)) evidence = withAsked(evidence, report);
  const { activity, turn } = evidence;
  if (report.activity && isNewerThan(activity?.at)) {
    const since = activity?.is === report.activity ? activity.since : at;
    evidence = { ...evidence, activity: { is: report.activity, source, since, at } };
  }
  if (!report.turn) return evidence;
  // A turn from before this process started belongs to an earlier run of a resumed conversation.
  if (report.turn === 'none' || at < (record.startedAt ?? 0))
    return turn ? evidence : { ...evidence, turn: { state: 'none', source, at: 0 } };
  const told = { state: report.turn, source, at };
  if (isSameEnding(evidence, turn, told) || staysAsking(evidence, report)) return evidence;
  if (!isNewerThan(turn?.at) && !isSameEnding(evidence, told, turn)) return evidence;
  return { ...evidence, ...advance(evidence, turn, report, report.turn, 'turn') };
}

function withAsked(evidence: Evidence, { source, turn, text, activity, at }: Report): Evidence {
  if (source === 'hook' && turn === 'asking' && text)
    return { ...evidence, asked: { text: truncated(String(text), turn), at } };
  const hasGoneOn = activity
    ? activity !== 'waiting'
    : turn === 'running' && source === 'transcript' && evidence.activity?.is !== 'waiting';
  return hasGoneOn ? { ...evidence, asked: undefined } : evidence;
}

/**
 * Gemini CLI 0.72 runs the hook for a finished turn just after a failure too. The failure counts, whichever comes
 * first.
 */
function isSameEnding({ turnBeganAt = 0 }: Evidence, failure?: Turn, finish?: Turn): boolean {
  if (failure?.state !== 'failed' || finish?.state !== 'finished') return false;
  const isClose = failure.at >= turnBeganAt && Math.abs(finish.at - failure.at) < sameEndingMs;
  return isClose && failure.source === 'transcript' && finish.source === 'hook';
}

/** One tool of a batch can be called, or can end, while another waits for approval. */
function staysAsking(evidence: Evidence, report: Report): boolean {
  if (evidence.turn?.state !== 'asking' || report.source !== 'transcript') return false;
  return report.turn === 'calling' || (report.turn === 'running' && statusPrompt(evidence) !== undefined);
}

/** A sequence says "idle" after Esc, but also at the first key after a turn that has ended. */
function withSequence(evidence: Evidence, report: Report): Evidence {
  const { sequence } = evidence;
  const afterIdle = isOpen(sequence) ? 'interrupted' : 'none';
  if (!report.turn && (report.activity !== 'idle' || (sequence && afterIdle === 'none'))) return evidence;
  return { ...evidence, ...advance(evidence, sequence, report, report.turn ?? afterIdle, 'sequence') };
}

/** The fields of the evidence that change when the turn in `slot` moves to `state`. */
function advance(
  evidence: Evidence,
  before: Turn | undefined,
  { source, at, text, detail }: Report,
  state: Turn['state'],
  slot: 'turn' | 'sequence',
): Evidence {
  const inherits = before?.state === state || (before?.state === 'calling' && state === 'asking');
  const kept = inherits && state !== 'calling' ? before : undefined;
  const words = text
    ? { text: truncated(String(text), state), detail: detail && headAndTail(String(detail), maxRequestBytes) }
    : { text: kept?.text, detail: kept?.detail };
  // The editor can deliver a sequence late, so that it announces a turn which the transcript has already seen end.
  const { turn } = evidence;
  const isLate = slot === 'sequence' && turn !== undefined && at - turn.at < lateSequenceMs;
  const begins = isOpen({ state }) && !isOpen(before) && !isLate;
  return {
    [slot]: { state, source, at, ...words },
    turnBeganAt: begins ? Math.max(at, evidence.turnBeganAt ?? 0) : evidence.turnBeganAt,
  };
}

function truncated(text: string, state: Turn['state']): string {
  if (state === 'failed') return shorten(plainLine(text), maxReasonChars);
  return headAndTail(text, state === 'finished' ? maxAnswerBytes : maxRequestBytes);
}
