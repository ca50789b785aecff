import * as vscode from 'vscode';
import { withoutLinks } from '../../base/editor-text';
import type { Attendant } from '../../terminals/running/opener';
import { inform } from '../notices';

/**
 * Tells the user about a slow launch. It uses notifications, since they leave the keyboard in the terminal, where
 * the user may be answering a question.
 */
export const attendant: Attendant = {
  async offerFallback(why) {
    const text = `Termspan is waiting for the terminal's prompt: ${why}.`;
    return (
      (await vscode.window.showInformationMessage(withoutLinks(text), 'Skip Start-up File')) !== undefined
    );
  },
  tell: inform,
};
