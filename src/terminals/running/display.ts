// How an agent's command looks to the user.
import { tabText } from '../../base/editor-text';
import { plainLine, shorten, spelledOut } from '../../base/text';

const preview = { lines: 10, chars: 1_000 };
const titleChars = 40;

function firstLines(command: string): string[] {
  return shorten(command.trim(), preview.chars).replaceAll('\t', ' ').split('\n');
}

/** What is printed in the terminal before the command runs. */
export function commandPreview(command: string): string {
  const lines = firstLines(command);
  const shown = lines.length > preview.lines ? [...lines.slice(0, preview.lines), '…'] : lines;
  return spelledOut(shown.join('\n')).toWellFormed().replaceAll('\n', '\r\n');
}

export function commandTitle(command: string): string {
  return tabText(`Run: ${shorten(plainLine(firstLines(command).join(' ')), titleChars)}`);
}

/** A tab shows a command's title while the command runs. An agent's own terminal keeps it after the end too. */
export function showsCommandTitle(state: { isRunning: boolean; isAgentsTerminal: boolean }): boolean {
  return state.isRunning || state.isAgentsTerminal;
}
