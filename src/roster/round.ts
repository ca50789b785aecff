// The order in which the key leads from agent to agent, and where Go Back returns to.
import type { Spot } from './actions';
import { type Card, inOrderOfNeed } from './card';

export interface Round {
  /** Where the user was before its first jump. */
  origin: Spot;
  /** The agent of the last jump, and where that left the user. Those differ if its window could not be raised. */
  last: string;
  standing: Spot;
  at: number;
}

/** A user who has stayed with an agent for this long has begun something new. */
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
