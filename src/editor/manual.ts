import * as vscode from 'vscode';

/** Shows the README, whose links lead to the manual's pages. */
export async function openManual({ extensionUri, extensionMode }: vscode.ExtensionContext): Promise<void> {
  // vsce 3 packs the README under a name in lower case.
  const name = extensionMode === vscode.ExtensionMode.Production ? 'readme.md' : 'README.md';
  await vscode.commands.executeCommand('markdown.showPreview', vscode.Uri.joinPath(extensionUri, name));
}
