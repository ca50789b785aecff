// A card is the summary of an agent that every window lists. The agent's record stays with the window that owns it.
import { lineFor, parseRequest, type Request } from '../agents/request';
import { asNumber, asObject, asString, isObject, isStringList, type JsonObject } from '../base/json';
import { withoutMarkdown } from '../base/prose';
import { pathOf } from '../base/showing';
import { shorten } from '../base/text';
import { type AgentRecord, isDetached, noTerminal, type Pane, type Phase } from './record';
import { answerOf, looks, failureReasonOf, shownPhase, waitingSince, wholeRequestOf } from './summary';

/** A request that can be answered from the inbox. */
export interface Pending {
  id: string;
  request: Request;
}

/** A summary of an agent's checkpoints and comments. The files themselves are read from the checkpoint store. */
export interface CardChanges {
  /** The id of the agent's journal in that store. */
  journal?: string;
  /** The last turn that changed anything. `stamp` changes when that turn's files do. */
  turn?: { text: string; facts: string; stamp: string };
  /** What the checkpoints do not keep, and why. */
  note?: string;
  canUndo?: boolean;
  canRedo?: boolean;
  /** Open threads, and those of them that Send Comments would deliver. */
  comments: number;
  unsent: number;
  /** The linked worktree that the agent works in. */
  worktree?: string;
}

export interface Card {
  key: string;
  /** Tells this run of the agent from the next one in its place. */
  instance?: string;
  /** The agent's title or name. Its tab or pane is added if another agent in the window has the same label. */
  label: string;
  title?: string;
  name: string;
  kind?: string;
  phase: Phase;
  since: number;
  /** Since when the agent has needed the user, if it does. */
  waitingSince?: number;
  promptedAt?: number;
  unread?: boolean;
  muted?: boolean;
  isUnconnected?: boolean;
  /** Whether the agent runs in a tab, in a tmux session that no tab shows, or outside the editor. */
  place: 'tab' | 'detached' | 'outside';
  pane?: Pane;
  cwd?: string;
  startedBy?: string;
  contextTokens?: number;
  conversation?: string;
  conversationName?: string;
  /**
   * What the agent asks. A request with an `id` can be answered from the inbox, and a short one is included `whole`.
   */
  request?: { text: string; id?: string; whole?: Request };
  /** Why the agent's turn failed, or what it answered. */
  result?: string;
  /** What the agent last said with notify_user. */
  message?: string;
  /** The user's messages that wait for the agent, and the paths that the agent waits to show. */
  queued: string[];
  showings: string[];
  /** The first queued message is not sent until the user agrees. */
  isHolding?: boolean;
  changes?: CardChanges;
}

/** One window's agents. */
export interface WindowCards {
  pid: number;
  name: string;
  isFocused: boolean;
  /** The user has touched the window within the last minute or so. */
  isActive: boolean;
  /** When the user last came to the window, or left it. */
  focusedAt: number;
  cards: Card[];
  /** Why the window's agents are not known. */
  trouble?: 'old' | 'silent';
}

export const troubles = {
  old: 'runs an older Termspan, so its agents are not listed. Reload it.',
  silent: 'does not answer, so its agents may have changed.',
};

export const maxCardChars = 2_000;

/** What the user can do to an agent, as its state allows. */
export const can = {
  answer: ({ request }) => request !== undefined,
  reply: ({ kind, phase }) => kind !== undefined && phase !== 'exited',
  interrupt: ({ kind, phase }) => kind !== undefined && phase === 'working',
  resume: ({ phase, conversation }) => phase === 'exited' && conversation !== undefined,
  close: ({ place }) => place !== 'outside',
  review: ({ changes }) => changes?.journal !== undefined,
  undo: ({ changes }) => changes?.canUndo === true,
  redo: ({ changes }) => changes?.canRedo === true,
  comment: ({ changes, phase }) => (changes?.comments ?? 0) > 0 && phase !== 'exited',
  finish: ({ changes }) => changes?.worktree !== undefined,
} satisfies Record<string, (card: Card) => boolean>;

export function instanceOf({ agent }: AgentRecord): string | undefined {
  return agent && `${agent.pid}-${agent.start}`;
}

/** `placeOf` names a record's tab or pane, and is asked only for those that could not be told apart otherwise. */
export function cardsOf(
  records: AgentRecord[],
  pendingOf: (record: AgentRecord) => Pending | undefined,
  placeOf: (record: AgentRecord) => string | undefined,
): Card[] {
  const labels = records.map(({ title, name }) => title ?? name);
  return records.map((record, at) => {
    const label = labels[at] ?? '';
    const place = labels.indexOf(label) === labels.lastIndexOf(label) ? undefined : placeOf(record);
    return cardOf(record, place ? `${label} (${place})` : label, pendingOf(record));
  });
}

function cardOf(record: AgentRecord, label: string, pending: Pending | undefined): Card {
  const { key, title, name, kind, since, unread, muted, pane, cwd, startedBy, contextTokens } = record;
  const cut = (text: string | undefined): string | undefined =>
    shorten(text ?? '', maxCardChars).trim() || undefined;
  const answer = cut(answerOf(record));
  const asked = cut(pending ? lineFor(pending.request, cwd) : wholeRequestOf(record));
  const isShort = pending && JSON.stringify(pending.request).length <= maxCardChars;
  return {
    key,
    label,
    title,
    name,
    kind,
    since,
    unread,
    muted,
    pane,
    cwd,
    startedBy,
    contextTokens,
    instance: instanceOf(record),
    phase: shownPhase(record),
    waitingSince: waitingSince(record),
    promptedAt: record.toldAt.prompt,
    isUnconnected: record.connected === false && record.phase !== 'exited',
    place: placeKindOf(record),
    conversation: record.conversation?.id,
    conversationName: record.conversationName,
    request: asked
      ? { text: asked, id: pending?.id, whole: isShort ? pending.request : undefined }
      : undefined,
    result: cut(failureReasonOf(record)) ?? (answer && withoutMarkdown(answer).trim()),
    message: cut(record.message),
    queued: (record.queued ?? []).map(({ text }) => shorten(text, 200)),
    isHolding: record.queued?.[0]?.stage === 'held',
    showings: (record.waiting ?? []).map(pathOf),
  };
}

function placeKindOf(record: AgentRecord): Card['place'] {
  if (isDetached(record)) return 'detached';
  return record.terminal === noTerminal ? 'outside' : 'tab';
}

/** The card without any request, answer or message, for a reader that the user has not allowed to see those. */
export function withoutWords(card: Card): Card {
  return { ...card, request: undefined, result: undefined, message: undefined, queued: [] };
}

/** The agents that have needed the user longest come first, and then those with unread news. The rest are left out. */
export function inOrderOfNeed(cards: Card[]): Card[] {
  const waiting = cards.filter((card) => card.waitingSince !== undefined);
  const unread = cards.filter((card) => card.unread && !waiting.includes(card));
  return [
    ...waiting.toSorted((a, b) => Number(a.waitingSince) - Number(b.waitingSince)),
    ...unread.toSorted((a, b) => a.since - b.since),
  ];
}

/** A tmux pane that two windows show is listed with the first. */
export function withoutRepeats(windows: WindowCards[]): WindowCards[] {
  const seen = new Set<string>();
  const isFirst = ({ key }: Card): boolean => {
    if (seen.has(key)) return false;
    seen.add(key);
    return true;
  };
  return windows.map((window) => ({ ...window, cards: window.cards.filter(isFirst) }));
}

/**
 * Parses what another window has sent, which may run a later release. Gives nothing if the message has no list of
 * cards.
 */
export function parseWindowCards(data: JsonObject, pid: number): WindowCards | undefined {
  if (!Array.isArray(data.cards)) return undefined;
  return {
    pid,
    name: String(data.name),
    isFocused: data.isFocused === true,
    isActive: data.isActive === true,
    focusedAt: asNumber(data.focusedAt) ?? 0,
    cards: data.cards.filter(isObject).map(parseCard),
  };
}

function isPhase(value: unknown): value is Phase {
  return typeof value === 'string' && Object.hasOwn(looks, value);
}

function parseCard(data: JsonObject): Card {
  const { phase, place, pane, request, queued, showings } = data;
  const { text, id, whole } = asObject(request);
  return {
    key: String(data.key),
    instance: asString(data.instance),
    label: String(data.label),
    title: asString(data.title),
    name: String(data.name),
    kind: asString(data.kind),
    phase: isPhase(phase) ? phase : 'unknown',
    since: asNumber(data.since) ?? 0,
    waitingSince: asNumber(data.waitingSince),
    promptedAt: asNumber(data.promptedAt),
    unread: data.unread === true,
    muted: data.muted === true,
    isUnconnected: data.isUnconnected === true,
    place: place === 'detached' || place === 'outside' ? place : 'tab',
    pane: isObject(pane) ? { socket: String(pane.socket), id: String(pane.id) } : undefined,
    cwd: asString(data.cwd),
    startedBy: asString(data.startedBy),
    contextTokens: asNumber(data.contextTokens),
    conversation: asString(data.conversation),
    conversationName: asString(data.conversationName),
    request: typeof text === 'string' ? { text, id: asString(id), whole: parseRequest(whole) } : undefined,
    result: asString(data.result),
    message: asString(data.message),
    queued: isStringList(queued) ? queued : [],
    isHolding: data.isHolding === true,
    showings: isStringList(showings) ? showings : [],
    changes: isObject(data.changes) ? parseChanges(data.changes) : undefined,
  };
}

function parseChanges({
  journal,
  turn,
  note,
  canUndo,
  canRedo,
  comments,
  unsent,
  worktree,
}: JsonObject): CardChanges {
  return {
    journal: asString(journal),
    turn: isObject(turn)
      ? { text: String(turn.text), facts: String(turn.facts), stamp: String(turn.stamp) }
      : undefined,
    note: asString(note),
    canUndo: canUndo === true,
    canRedo: canRedo === true,
    comments: asNumber(comments) ?? 0,
    unsent: asNumber(unsent) ?? 0,
    worktree: asString(worktree),
  };
}
