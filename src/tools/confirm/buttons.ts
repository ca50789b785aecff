import type { Question } from '../ports/confirm';

export const always = 'Allow for This Agent';

/** The system that draws the dialog, which in a remote window is not the one that Termspan runs on. */
export type Desktop = 'windows' | 'other' | 'unknown';

export function buttonsFor({ no, yes, offerAlways, caller }: Question, desktop: Desktop): string[] {
  return inSafeOrder([no, 'Not Now'], offerAlways && caller.agent ? [yes, always] : [yes], desktop);
}

/**
 * A dialog can appear while the user types, so Enter and Tab, Enter must both be harmless. Enter presses the first
 * item. Tab goes on to the second on Windows; elsewhere VS Code reverses the row, and Tab wraps to the last.
 */
export function inSafeOrder(harmless: string[], harmful: string[], desktop: Desktop): string[] {
  if (harmful.length === 0) return harmless;
  if (desktop === 'windows') return [...harmless, ...harmful];
  if (desktop === 'other') return [...harmless.slice(0, 1), ...harmful, ...harmless.slice(1)];
  return [...harmless, ...harmful, 'Dismiss'];
}
