import type { Question } from '../ports/confirm';

export const always = 'Allow for This Agent';

/** The system that draws the dialog, which in a remote window is not the one that Termspan runs on. */
export type Desktop = 'windows' | 'other' | 'unknown';

/**
 * A dialog can appear while the user types, so Enter and Tab, Enter must both say no. Enter presses the first
 * item. Tab goes on to the second on Windows; elsewhere VS Code reverses the row, and Tab wraps to the last.
 */
export function buttonsFor({ no, yes, offerAlways, caller }: Question, desktop: Desktop): string[] {
  const harmful = offerAlways && caller.agent ? [yes, always] : [yes];
  if (desktop === 'windows') return [no, 'Not Now', ...harmful];
  if (desktop === 'other') return [no, ...harmful, 'Not Now'];
  return [no, 'Not Now', ...harmful, 'Dismiss'];
}
