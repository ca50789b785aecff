import type { Card, WindowCards } from '../../roster/card';
import type { Inbox } from '../../roster/inbox';

/** How many of these agents need the user. */
export function countWaiting(cards: Card[]): number {
  return cards.filter(({ waitingSince }) => waitingSince !== undefined).length;
}

/** The window that owns an agent, unless that is this window. */
export function otherWindowOf(inbox: Inbox, key: string): WindowCards | undefined {
  const window = inbox.windowOf(key);
  return window && window.pid !== inbox.own().pid ? window : undefined;
}
