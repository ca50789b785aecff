// A round is a series of jumps, by the key, from one agent that needs the user to the next. This file decides their
// order, and where Go Back returns to.
import type { Spot } from './actions';
import { type Card, inOrderOfNeed } from './card';

export interface Round {
  /** Where the user was before the round's first jump. */
  origin: Spot;
  /**
   * `last` is the agent of the last jump, and `standing` is where that left the user. They differ if the agent's window
   * could not be raised.
   */
  last: string;
  standing: Spot;
  at: number;
}

/** Once the user has stayed with one agent for this long, the next jump begins a new round. */
export const roundMs = 5 * 60_000;

/** Just after a jump no terminal has the keyboard, so a quick second press seems to come from the editor. */
const focusMs = 500;

/** The agent to go to from `here`, and where the round that this belongs to began. */
export function nextJump(
  cards: Card[],
  here: Spot,
  round: Round | undefined,
  now: number,
): { card: Card; origin: Spot } | undefined {
  const isArriving = round && here.terminal === undefined && now - round.at < focusMs;
  const goesOn =
    round && (isArriving || round.standing.terminal === here.terminal) && now - round.at < roundMs;
  const queue = inOrderOfNeed(cards);
  const from = goesOn ? round.last : here.key;
  const card = queue[(queue.findIndex(({ key }) => key === from) + 1) % queue.length];
  return card && { card, origin: goesOn ? round.origin : here };
}
