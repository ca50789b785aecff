// The questions of ask_user. They are kept in the asker's record, so they outlast a call and a reload.
import { randomUUID } from 'node:crypto';
import type { Reply } from '../agents/request';
import type { Clock } from '../base/clock';
import { disposeAll } from '../base/events';
import { isSameData } from '../base/json';
import type { Pending } from './card';
import { type AgentRecord, noTerminal, type UserQuestion } from './record';
import type { Roster } from './roster';
import type { Sighting } from './sighting';
import { openQuestions } from './summary';

export interface Asking {
  question?: string;
  options?: string[];
  id?: string;
}

export type Asked = {
  answered: boolean;
  answer: string | null;
  id: string;
  declined?: boolean;
  note?: string;
};

export interface AskParts {
  roster: Roster;
  clock: Clock;
  /** Tells the user of a new question. */
  announce(record: AgentRecord, question: UserQuestion): void;
}

const maxQuestions = 10;

export function questionsOf(record: AgentRecord): Pending[] {
  const awaitedFirst = openQuestions(record).sort((a, b) => Number(b.isAwaited) - Number(a.isAwaited));
  return awaitedFirst.map(({ id, text, options }) => ({
    id,
    request: {
      kind: 'questions',
      questions: [{ text, options: (options ?? []).map((label) => ({ label })), takesText: !options }],
    },
  }));
}

/** Stores the user's reply. `kept` means that no call waits for the reply just now. */
export function answerQuestion(roster: Roster, key: string, id: string, reply: Reply): 'done' | 'kept' {
  const { isAwaited } = find(roster, key, id) ?? {};
  const answer = reply.is === 'answers' ? reply.answers[0]?.[0] : undefined;
  change(roster, key, id, { reply: { answer, reason: reply.is === 'deny' ? reply.reason : undefined } });
  return isAwaited ? 'done' : 'kept';
}

/**
 * Asks a new question, or returns to an earlier one, and waits for the answer. A cancelled call withdraws its question.
 */
export async function askUser(
  parts: AskParts,
  caller: Sighting & { id: string },
  asking: Asking,
  { ms, signal }: { ms: number; signal: AbortSignal },
): Promise<Asked> {
  const { roster, clock } = parts;
  const row = (await roster.enter(caller)) ?? outsidersRow(roster, caller);
  const { key } = row;
  let id: string;
  try {
    signal.throwIfAborted();
    id = findOrAdd(parts, key, asking);
  } catch (error) {
    removeIfBare(roster, key);
    throw error;
  }
  const reply = await new Promise<UserQuestion['reply']>((resolve) => {
    const end = (): void => {
      disposeAll(subscriptions);
      resolve(find(roster, key, id)?.reply);
    };
    // The record may leave at a reload or for another window, where the next call finds the question.
    const endIfOver = (): void => {
      if (!roster.get(key) || find(roster, key, id)?.reply) end();
    };
    const subscriptions = [roster.onDidChange(endIfOver), clock.after(ms, end)];
    signal.addEventListener('abort', end, { once: true });
    endIfOver();
  });
  change(roster, key, id, reply || signal.aborted ? undefined : { isAwaited: false });
  removeIfBare(roster, key);
  if (reply?.answer !== undefined) return { answered: true, answer: reply.answer, id };
  if (!reply) {
    const note = 'No answer yet. The question stays with the user; call again with this id to wait on.';
    return { answered: false, answer: null, id, note };
  }
  const note = `The user chose not to answer${reply.reason ? `, and said: ${reply.reason}` : '.'}`;
  return { answered: false, answer: null, id, note, declined: true };
}

/** Finds the caller's earlier question or adds a new one, marks it as awaited, and gives its id. */
function findOrAdd(parts: AskParts, key: string, { question: text, options, id }: Asking): string {
  const { roster, clock } = parts;
  const all = roster.get(key)?.questions ?? [];
  // A caller that has lost its call, as at a reload, has no id and asks the same again.
  const isRepeated = (one: UserQuestion): boolean =>
    !one.isAwaited && !one.reply && one.text === text && isSameData(one.options, options);
  const earlier = all.find((one) => (id === undefined ? isRepeated(one) : one.id === id));
  if (earlier) {
    change(roster, key, earlier.id, { isAwaited: true });
    return earlier.id;
  }
  if (id !== undefined) throw new Error('You have no question with that id. Leave out id to ask anew.');
  if (text === undefined) throw new Error('Give a question, or the id of an earlier one.');
  if (all.filter(({ reply }) => !reply).length >= maxQuestions)
    throw new Error(`${maxQuestions} of your questions are unanswered. Wait for one of them by its id.`);
  const question = { id: randomUUID().slice(0, 8), text, options, at: clock.now(), isAwaited: true };
  // Of the answers that were never fetched, only the newest are kept.
  const questions = [
    ...all.filter(({ reply }) => reply).slice(-maxQuestions),
    ...all.filter(({ reply }) => !reply),
  ];
  const record = roster.dispatch(key, { type: 'asked', questions: [...questions, question] });
  if (record) parts.announce(record, question);
  return question.id;
}

function find(roster: Roster, key: string, id: string): UserQuestion | undefined {
  return roster.get(key)?.questions?.find((one) => one.id === id);
}

/** With no `fields`, the question is removed. */
function change(roster: Roster, key: string, id: string, fields?: Partial<UserQuestion>): void {
  const questions = (roster.get(key)?.questions ?? []).flatMap((one) => {
    if (one.id !== id) return one;
    return fields ? { ...one, ...fields } : [];
  });
  roster.dispatch(key, { type: 'asked', questions });
}

/** A caller that runs in no terminal has a row for as long as it has a question and this window is open. */
function outsidersRow(roster: Roster, { id, name, cwd }: Sighting & { id: string }): AgentRecord {
  const key = `${process.pid} ${id}`;
  return (
    roster.get(key) ??
    roster.add({ key, terminal: noTerminal, shell: { pid: process.pid, start: '' }, name, cwd })
  );
}

/** A script's row goes with its last question, unless it has something else to show. */
function removeIfBare(roster: Roster, key: string): void {
  const { agent, kind, title, message, waiting, questions } = roster.get(key) ?? {};
  if (!(agent ?? kind ?? title ?? message ?? waiting?.[0] ?? questions?.[0])) roster.remove(key);
}
