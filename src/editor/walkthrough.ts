import * as vscode from 'vscode';

/**
 * Marks a step of the walkthrough as done. The steps wait for these context keys, since having run a step's command
 * does not prove that it worked.
 */
export function completeStep(step: 'setUp' | 'agentSeen' | 'titleShown'): void {
  void vscode.commands.executeCommand('setContext', `termspan.walkthrough.${step}`, true);
}
