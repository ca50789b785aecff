import * as vscode from 'vscode';
import type { Card } from '../../roster/card';
import { factsOf, stateOf } from '../../roster/card-text';
import type { Inbox } from '../../roster/inbox';
import { inform, pickerText } from '../notices';
import { otherWindowOf } from './cards';

/** Returns the only card, or asks which of several. If there is no card, the user is shown the message `none`. */
export async function chooseAgent(
  inbox: Inbox,
  cards: Card[],
  title: string,
  none: string,
): Promise<Card | undefined> {
  if (cards.length === 0) inform(none);
  if (cards.length < 2) return cards[0];
  const items = cards.map((card) => {
    const window = otherWindowOf(inbox, card.key);
    const where = window ? [`in the window ${window.name}`] : [];
    const facts = [stateOf(card, Date.now()), ...where, ...factsOf(card, undefined)];
    return { label: pickerText(card.label), description: pickerText(facts.join(' · ')), card };
  });
  return (
    await vscode.window.showQuickPick(items, { title, placeHolder: 'Which agent?', matchOnDescription: true })
  )?.card;
}
