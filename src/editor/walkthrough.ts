import * as vscode from 'vscode';

/** Ticks a step of the walkthrough. Its steps wait for these context keys, since running a command proves nothing. */
export function tick(step: 'setUp' | 'agentSeen' | 'titleShown'): void {
  void vscode.commands.executeCommand('setContext', `termspan.walkthrough.${step}`, true);
}
