import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Caller } from '../tools/ports/caller';
import type { Finding } from '../wire/findings';
import { isStringList } from '../wire/json';
import type { Home } from '../agents/home';
import { configuration } from './settings';
import type { Status } from './status';
import type { Terminals } from './terminals';
import { showsSequences } from './titles/sequences';
import { typeCommand } from './typing';

/** The part of `termspan doctor` that only the window can see. */
export function examineWindow(caller: Caller, status: Status, terminals: Terminals): Finding[] {
  const tab = terminals.get(caller.terminal)?.terminal.name;
  const findings: Finding[] = status.problems.map((text) => ({ level: 'fail', link: 'Extension', text }));
  if (tab !== undefined)
    findings.push({ level: 'ok', link: 'Terminal', text: `${caller.terminal}, "${tab}"` });
  findings.push(
    showsSequences()
      ? { level: 'ok', link: 'Titles', text: 'background tabs change at once' }
      : {
          level: 'note',
          link: 'Titles',
          text: 'a background tab changes only when visited. Run "Termspan: Show Titles on Background Tabs".',
        },
  );
  if (!configuration().get('claude.autoConnect')) {
    findings.push({ level: 'note', link: 'Claude Code', text: 'termspan.claude.autoConnect is off.' });
  }
  const skipped = vscode.workspace.getConfiguration('terminal.integrated').get('commandsToSkipShell');
  const missing = ['termspan.goToNextWaiting', 'termspan.goBack'].filter(
    (id) => !isStringList(skipped) || !skipped.includes(id),
  );
  if (missing.length > 0) {
    const text = `they do not work in a terminal. Add ${missing.join(' and ')} to terminal.integrated.commandsToSkipShell.`;
    findings.push({ level: 'note', link: 'Key bindings', text });
  }
  return findings;
}

/** The checks go from a terminal to the window, so they run in one. */
export async function runDoctor(home: Home, status: Status, terminals: Terminals): Promise<void> {
  if (!existsSync(home.script)) {
    const text = status.problems.join(' ') || `${home.script} is missing. Reload the window to put it back.`;
    return void vscode.window.showErrorMessage(text);
  }
  const terminal = vscode.window.createTerminal();
  terminal.show();
  await typeCommand(terminals, terminal, [home.script, 'doctor']);
}
