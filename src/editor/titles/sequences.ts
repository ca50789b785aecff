import { closeSync, constants, openSync, writeSync } from 'node:fs';
import * as vscode from 'vscode';

const tabs = (): vscode.WorkspaceConfiguration =>
  vscode.workspace.getConfiguration('terminal.integrated.tabs');
const offeredKey = 'offeredSequence.v1';

/** Whether a title that an agent's terminal receives as an escape sequence reaches its tab. */
export function showsSequences(): boolean {
  return String(tabs().get('title')).includes('${sequence}') || tabs().get('allowAgentCliTitle') === true;
}

/** Sets a terminal's title the way a program in it would. `title` must be a plain line. */
export function writeSequence(tty: string, title: string): boolean {
  try {
    const fd = openSync(tty, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    try {
      return writeSync(fd, `\x1b]2;${title}\x07`) > 0;
    } finally {
      closeSync(fd);
    }
  } catch {
    return false;
  }
}

export async function enableSequences(): Promise<void> {
  const template = String(tabs().get('title'));
  if (template.includes('${sequence}')) return;
  // With no sequence to show, a tab falls back to its process by itself.
  const wanted = template === '${process}' ? '${sequence}' : `\${sequence}\${separator}${template}`;
  await tabs().update('title', wanted, vscode.ConfigurationTarget.Global);
}

export async function offerSequencesOnce(memory: vscode.Memento): Promise<void> {
  if (process.platform === 'win32' || showsSequences() || memory.get(offeredKey)) return;
  await memory.update(offeredKey, true);
  const answer = await vscode.window.showInformationMessage(
    'Let agents retitle tabs in the background? This adds ${sequence} to your setting ' +
      'terminal.integrated.tabs.title. Without it, a tab takes its title when you next visit it.',
    'Change Setting',
    'No Thanks',
  );
  if (answer === 'Change Setting') await enableSequences();
}
