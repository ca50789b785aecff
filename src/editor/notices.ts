// Tells the user what came of a command of theirs. Any of these texts may hold an agent's.
import * as vscode from 'vscode';
import { withoutIcons, withoutLinks } from '../base/editor-text';
import { messageOf } from '../base/errors';
import { plainLine } from '../base/text';

const remarkMs = 4_000;

/** For a picker, which shows one line, and would draw icons. */
export const inert = (text: string): string => withoutIcons(plainLine(text));

/** In the status bar, where it takes no key from a terminal. */
export function remark(text: string): void {
  vscode.window.setStatusBarMessage(inert(text), remarkMs);
}

export function inform(text: string): void {
  void vscode.window.showInformationMessage(withoutLinks(text));
}

export function warn(text: string): void {
  void vscode.window.showWarningMessage(withoutLinks(text));
}

export function complain(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
}
