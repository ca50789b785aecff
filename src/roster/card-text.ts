// The words for a card, which the Agents view and `termspan agents` share.
import { basename } from 'node:path';
import type { Card } from './card';
import { durationOf, looks } from './summary';

/** As in "needs you 3m". */
export function stateOf({ phase, since, waitingSince }: Card, now: number): string {
  const from = phase === 'needs_you' ? (waitingSince ?? since) : since;
  return [looks[phase].words, durationOf(now - from)].filter(Boolean).join(' ');
}

/** The details that follow an agent's state, the most important first. */
export function factsOf(card: Card, branch: string | undefined): string[] {
  const { label, name, cwd, contextTokens } = card;
  const facts = [
    card.unread && 'unread',
    card.muted && 'muted',
    card.place === 'detached' && 'detached',
    !label.startsWith(name) && name,
    cwd && [basename(cwd), branch].filter(Boolean).join(' @ '),
    card.pane?.id,
    card.startedBy && `started by ${card.startedBy}`,
    contextTokens && `${Math.max(1, Math.round(contextTokens / 1000))}k context`,
  ];
  return facts.flatMap((fact) => fact || []);
}

/** What the agent asks, why it failed or what it answered, and then what it said with notify_user. */
export function sayingsOf({ request, result, message }: Card): string[] {
  return [request?.text ?? result, message].flatMap((text) => text || []);
}
