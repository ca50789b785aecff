import type { Question } from '../ports/confirm';

export const always = 'Allow for This Agent';

/** The system that draws the dialog, which in a remote window is not the one that Termspan runs on. */
export type Desktop = 'windows' | 'other' | 'unknown';

export function buttonsFor({ no, yes, offerAlways, caller }: Question, desktop: Desktop): string[] {
  return inSafeOrder([no, 'Not Now'], offerAlways && caller.agent ? [yes, always] : [yes], desktop);
}

/**
 * Orders a dialog's buttons. A dialog can appear while the user types, so both Enter and Tab followed by
 * Enter must be harmless. In VS Code 1.139, Enter presses the first item. On Windows, Tab moves to the second
 * item. Elsewhere VS Code reverses the row, and Tab wraps around to the last item.
 */
export function inSafeOrder(harmless: string[], harmful: string[], desktop: Desktop): string[] {
  if (harmful.length === 0) return harmless;
  if (desktop === 'windows') return [...harmless, ...harmful];
  if (desktop === 'other') return [...harmless.slice(0, 1), ...harmful, ...harmless.slice(1)];
  return [...harmless, ...harmful, 'Dismiss'];
}
