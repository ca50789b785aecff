import type * as vscode from 'vscode';
import { commandLine } from '../agents/shells';
import type { Terminals } from './terminals';
import { until } from './until';

/** A shell with no integration gives no sign of being ready, but its tty keeps what is typed early. */
const readyMs = 4_000;

/** Types a command into a new terminal, once, when its shell is ready. */
export async function typeCommand(
  terminals: Terminals,
  terminal: vscode.Terminal,
  words: string[],
): Promise<void> {
  const first = await terminals.track(terminal);
  if (first?.shell !== 'sh' && first?.shell !== 'cmd')
    await until(() => terminal.shellIntegration ?? terminal.exitStatus, readyMs);
  const shell = terminals.of(terminal)?.shell ?? (process.platform === 'win32' ? 'powershell' : 'sh');
  terminal.sendText(commandLine(shell, words));
}
