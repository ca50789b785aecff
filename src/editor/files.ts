import * as vscode from 'vscode';
import type { FileView } from '../tools/ports/editor';
import { freeColumn } from './columns';

export async function openFile({ path, line, column, endLine, focus }: FileView): Promise<{ line?: number }> {
  const uri = vscode.Uri.file(path);
  const document = await textOf(uri);
  const options = { viewColumn: freeColumn(focus), preserveFocus: !focus };
  if (!document) {
    await vscode.commands.executeCommand('vscode.open', uri, options);
    return {};
  }
  if (line === undefined) {
    const visible = !focus && vscode.window.visibleTextEditors.some((editor) => editor.document === document);
    if (!visible) await vscode.window.showTextDocument(document, options);
    return {};
  }
  // A final line break ends the last line; it does not begin another.
  const lines =
    document.lineCount - (document.lineCount > 1 && !document.lineAt(document.lineCount - 1).text ? 1 : 0);
  const first = Math.min(line, lines);
  const start = document.validatePosition(new vscode.Position(first - 1, (column ?? 1) - 1));
  const end = endLine === undefined ? start : document.lineAt(Math.min(endLine, lines) - 1).range.end;
  await vscode.window.showTextDocument(document, { ...options, selection: new vscode.Range(start, end) });
  return { line: first };
}

/** Nothing for a file that is binary, or too large to be text. */
async function textOf(uri: vscode.Uri): Promise<vscode.TextDocument | undefined> {
  try {
    return await vscode.workspace.openTextDocument(uri);
  } catch {
    return undefined;
  }
}

export async function revealFolder(path: string): Promise<void> {
  const uri = vscode.Uri.file(path);
  if (!vscode.workspace.getWorkspaceFolder(uri)) {
    throw new Error(
      `${path} is outside this window's folders, so the Explorer cannot show it. Open a file in it.`,
    );
  }
  await vscode.commands.executeCommand('revealInExplorer', uri);
}
