// Tells the user the outcome of their commands. Any of these texts may include an agent's words, so all are escaped.
import * as vscode from 'vscode';
import { withoutIcons, withoutLinks } from '../base/editor-text';
import { messageOf } from '../base/errors';
import { plainLine } from '../base/text';

const flashMs = 4_000;

/** Escapes text for a picker or the status bar, which show one line and would turn `$(name)` into an icon. */
export const pickerText = (text: string): string => withoutIcons(plainLine(text));

/** Shows the text briefly in the status bar. Unlike a notification, that takes no key press away from a terminal. */
export function flashStatus(text: string): void {
  vscode.window.setStatusBarMessage(pickerText(text), flashMs);
}

export function inform(text: string): void {
  void vscode.window.showInformationMessage(withoutLinks(text));
}

export function warn(text: string): void {
  void vscode.window.showWarningMessage(withoutLinks(text));
}

/** Shows a notification with a progress bar while `work` runs. */
export function withProgress<T>(title: string, work: () => Promise<T>): Thenable<T> {
  const location = vscode.ProgressLocation.Notification;
  return vscode.window.withProgress({ location, title: withoutLinks(title) }, work);
}

export function complain(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
}
