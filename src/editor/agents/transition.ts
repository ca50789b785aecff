import type { Signal } from '../../agents/definition';
import { plainLine, shorten } from '../../base/text';
import type { Row } from '../roster/row';
import { type Conversation, isConversationId } from './conversations';

export interface Transition {
  change: Partial<Row>;
  /** What to tell the user of. */
  alert?: 'needs_you' | 'done';
  /** The signal came too early to be believed, and holds only if no other has come by then. */
  repeatAt?: number;
}

export function firstWords(prompt: string): string | undefined {
  const line = plainLine(prompt.replace(/<hook_context>[^]*?<\/hook_context>/g, ''));
  return shorten(line.split(/\s+/).slice(0, 6).join(' '), 40) || undefined;
}

/** What a signal makes of a row. `known` is the signal's conversation, if it was seen before. */
export function transition(
  row: Row,
  { state: told, quiet, message, prompt, conversation }: Signal,
  known: Conversation | undefined,
  now: number,
): Transition {
  if (row.state === 'exited') return { change: {} };
  const change: Partial<Row> = {};
  if (isConversationId(conversation) && conversation !== row.conversation) {
    change.conversation = conversation;
    // A resumed conversation has its title back, and a new one starts afresh.
    if (known || row.conversation)
      Object.assign(change, {
        title: known?.title,
        titledBy: known?.titledBy,
        titledAt: now,
        message: undefined,
      });
  }
  if (prompt && !{ ...row, ...change }.title)
    Object.assign(change, { title: firstWords(prompt), titledBy: 'prompt', titledAt: now });

  const early = told === 'done' && now < (row.expectUntil ?? 0);
  const state = early ? undefined : told;
  const moved = state !== undefined && state !== row.state;
  if (state)
    Object.assign(change, { state, expectUntil: state === 'needs_you' ? row.expectUntil : undefined });
  if (message) change.message = shorten(plainLine(message), 200);
  else if (moved && row.state === 'needs_you') change.message = undefined;
  if (prompt) Object.assign(change, { calledAt: undefined, unread: undefined, message: undefined });

  const stopped = state === 'needs_you' || (state === 'done' && row.state === 'working');
  return {
    change,
    alert: stopped && moved && !quiet ? state : undefined,
    repeatAt: early && row.state === 'working' ? row.expectUntil : undefined,
  };
}
