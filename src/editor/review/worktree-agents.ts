import type { Card } from '../../roster/card';
import { isUnder } from '../../system/paths';

/** The agents that work in the checkout at `path`. */
export function agentsIn(cards: Card[], path: string): Card[] {
  return cards.filter(
    ({ changes, cwd }) => changes?.worktree === path || (cwd !== undefined && isUnder(cwd, path)),
  );
}

/** The agents in that checkout whose terminal or tmux pane Termspan can close. */
export function agentsWithTerminalIn(cards: Card[], path: string): Card[] {
  return agentsIn(cards, path).filter(({ place }) => place !== 'outside');
}
