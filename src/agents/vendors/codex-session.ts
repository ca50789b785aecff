// Finds and reads the session file of a running Codex 0.177.3. Without its hooks nothing names that file, so it is
// inferred from the prompts in history.jsonl and from the lock files of open conversations.
import { join } from 'node:path';
import { asNumber, asObject, asString, type JsonObject, parseObject } from '../../base/json';
import { isSameFolder } from '../../system/paths';
import { fieldIn } from '../past';
import { type Facts, isConversationId, type Report } from '../report';
import type { Account, Subject } from '../subject';
import { reportsOf } from '../transcripts';
import { reasonIn, requestFor, textOf } from '../wording';

const dayMs = 24 * 60 * 60 * 1000;
/**
 * How far from a turn's start its prompt may be logged. The log has whole seconds, and the editor can delay the output
 * that shows the start while a spinner runs.
 */
const beforeTurnMs = 5_000;
const afterTurnMs = 1_000;
/** An older prompt may be that of a Codex that has left the folder since. */
const recentPromptMs = 30_000;
const justOpenedMs = 3_000;
const maxLocks = 100;
const maxPrompts = 20;
const wantedLines =
  /"type":"(task_\w+|turn_aborted|token_count|turn_context|UserMessage|(function|custom_tool)_call\w*)"/;

/** A conversation's id, with the time of a prompt in it or of its opening. */
interface DatedId {
  id: string;
  at: number;
}

export function codexHome({ home, env }: Account): string {
  return env.CODEX_HOME ?? join(home, '.codex');
}

export async function currentSession(subject: Subject): Promise<Report[]> {
  const prompts = await unclaimedPrompts(subject);
  const found = (await justOpened(subject)) ?? (await byPrompt(subject, prompts));
  const id = found?.id ?? subject.conversation?.id;
  if (!id) return prompts.length === 0 && (await openThreads(subject)).length > 0 ? [noTurnYet(subject)] : [];
  const transcript = (found ? undefined : subject.transcript) ?? (await sessionFile(subject, id));
  const records = transcript ? await subject.files.records(transcript, wantedLines) : [];
  const reports = reportsOf(records, sessionReader());
  const at = found?.at ?? subject.conversation?.at ?? 0;
  return [
    { source: 'transcript', at, conversation: id, transcript },
    // A Codex that Termspan resumes has a conversation from the start, but is ready only once it has locked that.
    ...((await lockTime(subject, id)) ? [noTurnYet(subject)] : []),
    ...reports,
    ...(await approval(subject, records, reports)),
    ...(await nameOf(subject, id)),
  ];
}

function noTurnYet({ startedAt }: Subject): Report {
  return { source: 'transcript', at: startedAt, turn: 'none' };
}

/** Nothing in the file marks a wait for approval, so a call with no output yet may be either. */
function sessionReader(): (record: JsonObject) => Facts | undefined {
  const calls = new Map<unknown, Facts>();
  const pending = (): Facts => {
    const [first, another] = calls.values();
    return another ? { turn: 'calling' } : (first ?? { turn: 'running' });
  };
  return (record) => {
    const payload = asObject(record.payload);
    if (record.type === 'turn_context') return { cwd: asString(payload.cwd), model: asString(payload.model) };
    switch (payload.type) {
      case 'task_started':
        calls.clear();
        return { turn: 'running' };
      case 'item_completed':
        return { prompt: textOf(asObject(payload.item).content) };
      case 'function_call':
      case 'custom_tool_call':
        calls.set(payload.call_id, {
          turn: payload.name === 'request_user_input' ? 'asking' : 'calling',
          text: requestFor(payload.name, parseObject(String(payload.arguments))),
          detail: asString(payload.input),
        });
        return pending();
      case 'function_call_output':
      case 'custom_tool_call_output':
        return calls.delete(payload.call_id) ? pending() : undefined;
      case 'token_count':
        return { contextTokens: asNumber(asObject(asObject(payload.info).last_token_usage).total_tokens) };
      case 'task_complete':
        if (payload.error) return { turn: 'failed', text: reasonIn(asObject(payload.error).message) };
        return { turn: 'finished', text: asString(payload.last_agent_message) };
      case 'turn_aborted':
        return { turn: 'interrupted' };
      default:
        return undefined;
    }
  };
}

/**
 * Reports that the pending call is running, and so was approved. No file shows that until the call has ended. But a
 * shell command has a process, and a call of Termspan's own tools reaches the window.
 */
async function approval(subject: Subject, records: JsonObject[], reports: Report[]): Promise<Report[]> {
  const last = reports.findLast(({ turn }) => turn);
  // Only a call that is pending alone has a text.
  if (last?.turn !== 'calling' || !last.text) return [];
  const call = records
    .map(({ payload }) => asObject(payload))
    .findLast(({ type }) => type === 'function_call');
  const command = asString(parseObject(String(call?.arguments))?.cmd)?.trim();
  const at = command ? await subject.startOf(command, last.at) : subject.calledAt;
  return at && at >= last.at
    ? [{ source: 'transcript', at: Math.min(at, subject.now), turn: 'running' }]
    : [];
}

/** The index has a line for the name that Codex makes up, and one for each /rename. */
async function nameOf(subject: Subject, id: string): Promise<Report[]> {
  const lines = await subject.files.records(join(codexHome(subject), 'session_index.jsonl'), new RegExp(id));
  const text = asString(lines.at(-1)?.thread_name);
  const at = Date.parse(String(lines.at(-1)?.updated_at));
  return text && at ? [{ source: 'transcript', at, name: { text, chosen: lines.length > 1 } }] : [];
}

/** The prompts that any Codex has logged since this one started, except those of other agents in this window. */
async function unclaimedPrompts(subject: Subject): Promise<DatedId[]> {
  const lines = await subject.files.records(join(codexHome(subject), 'history.jsonl'), /"session_id"/);
  return lines.slice(-maxPrompts).flatMap(({ session_id: id, ts }) => {
    const at = Number(ts) * 1000;
    return isConversationId(id) && at > subject.startedAt - 1000 && !subject.isAnothers(id) ? { id, at } : [];
  });
}

/** The conversation that this Codex has changed to, if a logged prompt shows one that can only be its own. */
async function byPrompt(subject: Subject, prompts: DatedId[]): Promise<DatedId | undefined> {
  const { busyAt, conversation, now } = subject;
  const startOf = ({ id, at }: DatedId): DatedId => ({ id, at: Math.max(at - 1000, conversation?.at ?? 0) });
  const atTurnStart = prompts.filter(
    ({ at }) => busyAt && at > busyAt - beforeTurnMs && at < busyAt + afterTurnMs,
  );
  const ownAt = Math.max(
    conversation?.at ?? 0,
    ...prompts.map(({ id, at }) => (id === conversation?.id ? at : 0)),
  );
  const newer = prompts.filter(({ id, at }) => id !== conversation?.id && at + 1000 > ownAt);
  const here: DatedId[] = [];
  for (const prompt of newer) if (await isInFolder(subject, prompt.id)) here.push(prompt);
  const last = here.at(-1);
  const isLikely =
    last && (conversation ? now - last.at < recentPromptMs : await isFirstOpened(subject, last.id));
  if (isLikely && (await subject.isAlone())) return startOf(last);

  if (atTurnStart.some(({ id }) => id === conversation?.id)) return undefined;
  // With -C or resume, a Codex's first conversation may be in another folder than its process.
  const fitting = (here.length > 0 || conversation ? here : newer).filter((prompt) =>
    atTurnStart.includes(prompt),
  );
  const [only] = fitting;
  return only && fitting.every(({ id }) => id === only.id) ? startOf(only) : undefined;
}

/**
 * A Codex opens a conversation as it starts. So a conversation that opened later may belong to another Codex, which has
 * come and gone.
 */
async function isFirstOpened(subject: Subject, id: string): Promise<boolean> {
  const [first] = (await openThreads(subject)).toSorted((a, b) => a.at - b.at);
  return first?.id === id;
}

/** Until the next prompt, Codex 0.177 shows /clear, /new and /resume only by a new lock, and by listing its tools. */
async function justOpened(subject: Subject): Promise<DatedId | undefined> {
  const { conversation, hasJustListed, now } = subject;
  if (!hasJustListed || !conversation) return undefined;
  const [only, another] = (await openThreads(subject)).filter(({ at }) => now - at < justOpenedMs);
  return another || only?.id === conversation.id ? undefined : only;
}

/** The conversations that any Codex has opened since this one started. */
async function openThreads(subject: Subject): Promise<DatedId[]> {
  const names = await subject.files.names(join(codexHome(subject), 'thread-writer-locks'));
  const threads: DatedId[] = [];
  // An id begins with its time, so the last are the newest.
  for (const name of names.toSorted().slice(-maxLocks)) {
    const id = name.replace(/\.lock$/, '');
    const at = isConversationId(id) && !subject.isAnothers(id) ? await lockTime(subject, id) : undefined;
    if (at && at >= subject.startedAt) threads.push({ id, at });
  }
  return threads;
}

function lockTime(subject: Subject, id: string): Promise<number | undefined> {
  return subject.files.changedAt(join(codexHome(subject), 'thread-writer-locks', `${id}.lock`));
}

async function isInFolder(subject: Subject, id: string): Promise<boolean> {
  const file = (await lockTime(subject, id)) && (await sessionFile(subject, id));
  const cwd = file ? fieldIn(await subject.files.head(file), 'cwd') : undefined;
  return cwd !== undefined && subject.cwd !== undefined && isSameFolder(cwd, subject.cwd);
}

/**
 * An id begins with its creation time (UUID version 7), and its file is in the folder of that day in Codex's time zone.
 */
async function sessionFile(subject: Subject, id: string): Promise<string | undefined> {
  const madeAt = parseInt(id.replace('-', '').slice(0, 12), 16);
  for (const offset of [0, -dayMs, dayMs]) {
    const day = new Date(madeAt + offset);
    const parts = [day.getFullYear(), day.getMonth() + 1, day.getDate()].map((part) =>
      String(part).padStart(2, '0'),
    );
    const folder = join(codexHome(subject), 'sessions', ...parts);
    const name = (await subject.files.names(folder)).find((one) => one.endsWith(`-${id}.jsonl`));
    if (name) return join(folder, name);
  }
  return undefined;
}
