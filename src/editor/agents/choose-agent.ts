import * as vscode from 'vscode';
import type { Card } from '../../roster/card';
import { factsOf, stateOf } from '../../roster/card-text';
import type { Inbox } from '../../roster/inbox';
import { inert, inform } from '../notices';

/** Takes the only agent that fits, and otherwise asks which. `none` is what the user is told if there is none. */
export async function chooseAgent(
  inbox: Inbox,
  cards: Card[],
  title: string,
  none: string,
): Promise<Card | undefined> {
  if (cards.length === 0) inform(none);
  if (cards.length < 2) return cards[0];
  const items = cards.map((card) => {
    const window = inbox.windowOf(card.key);
    const where = window && window.pid !== inbox.own().pid ? [`in the window ${window.name}`] : [];
    const facts = [stateOf(card, Date.now()), ...where, ...factsOf(card, undefined)];
    return { label: inert(card.label), description: inert(facts.join(' · ')), card };
  });
  return (
    await vscode.window.showQuickPick(items, { title, placeHolder: 'Which agent?', matchOnDescription: true })
  )?.card;
}
