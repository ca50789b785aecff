import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { type Git, maxOutputMiB } from '../../git/git';
import { commitOf, findBlob } from '../../git/revisions';
import type { Diff, FileView } from '../../tools/ports/editor';
import { revisionUri } from './revisions';
import { keyOf } from './tabs';

/** Something that has been loaded and checked, so that putting it in a column is quick. */
export interface Loaded {
  /** The line at which a text file opens. */
  line?: number;
  /** The user can see the file already, so there is nothing to open. */
  isVisible?: boolean;
  selection?: { document: vscode.TextDocument; range: vscode.Selection };
  open(column: number): Promise<void>;
}

/** The image formats that the editor can compare side by side. */
export const pictures = /\.(png|jpe?g|jpe|gif|bmp|ico|webp|avif)$/i;

/**
 * The arguments that place a tab for `_workbench.open` and `_workbench.diff`. These internal commands are used
 * because the public ones disturb the user in VS Code 1.99 to 1.139: vscode.open and vscode.diff activate their
 * group even with preserveFocus, so Ctrl+S would miss the user's file, and showTextDocument widens a narrow group
 * at the cost of the user's. Here columns count from 0, and 3 is EditorActivation.PRESERVE. The tab is pinned,
 * since a preview tab would replace one that may be the user's.
 */
function placement(column: number, focus = false, more = {}): unknown[] {
  return [column - 1, { pinned: true, ...(!focus && { preserveFocus: true, activation: 3 }), ...more }];
}

export async function loadFile({ path, line, column, endLine, focus }: FileView): Promise<Loaded> {
  const uri = vscode.Uri.file(path);
  const document = await textOf(uri);
  const range = document && line !== undefined ? rangeIn(document, line, column, endLine) : undefined;
  const selection = range && {
    startLineNumber: range.anchor.line + 1,
    startColumn: range.anchor.character + 1,
    endLineNumber: range.active.line + 1,
    endColumn: range.active.character + 1,
  };
  // The override "default" forces the text editor, even for a file type that has a custom editor.
  const asText = document && { override: 'default', selection };
  const isInFront = vscode.window.tabGroups.all.some(
    ({ activeTab }) => activeTab && keyOf(activeTab) === uri.toString(),
  );
  return {
    line: selection?.startLineNumber,
    isVisible: isInFront && !range && !focus,
    selection: document && range && { document, range },
    open: async (at) => vscode.commands.executeCommand('_workbench.open', uri, placement(at, focus, asText)),
  };
}

function rangeIn(
  document: vscode.TextDocument,
  line: number,
  column = 1,
  endLine?: number,
): vscode.Selection {
  // A final line break ends the last line; it does not begin another.
  const endsInBreak = document.lineCount > 1 && !document.lineAt(document.lineCount - 1).text;
  const lines = endsInBreak ? document.lineCount - 1 : document.lineCount;
  const start = document.validatePosition(new vscode.Position(Math.min(line, lines) - 1, column - 1));
  const end = endLine === undefined ? start : document.lineAt(Math.min(endLine, lines) - 1).range.end;
  return new vscode.Selection(start, end);
}

export async function loadDiff(git: Git, diff: Diff): Promise<Loaded> {
  for (const path of 'file' in diff ? [diff.path, diff.file] : [diff.path]) {
    if ((await stat(path)).size > maxOutputMiB * 2 ** 20)
      throw new Error(
        `${path} is larger than ${maxOutputMiB} MB, which the editor does not compare. Show a part of it.`,
      );
  }
  const now = vscode.Uri.file(diff.path);
  const before =
    'file' in diff ? vscode.Uri.file(diff.file) : await revisionOf(git, diff.path, diff.revision);
  const label = 'file' in diff ? basename(diff.file) : diff.revision;
  const arePictures = pictures.test(diff.path) && pictures.test(before.path);
  for (const side of [before, now]) {
    const isText = (await textOf(side)) !== undefined;
    if (isText !== arePictures) continue;
    const name = side.scheme === 'file' ? side.fsPath : `${label} of ${diff.path}`;
    const why = isText ? 'is no picture, as for a new file or one in Git LFS' : 'is binary or cannot be read';
    throw new Error(`${name} ${why}, so the editor cannot compare it. Nothing was opened.`);
  }
  const title = `${label} ↔ ${basename(diff.path)}`;
  const more = diff.line === undefined ? {} : { selection: { startLineNumber: diff.line, startColumn: 1 } };
  return {
    open: async (at) =>
      vscode.commands.executeCommand('_workbench.diff', before, now, title, placement(at, false, more)),
  };
}

/** Checks that the revision has the file, so that a failure goes to the agent as an error and is not shown in a tab. */
async function revisionOf(git: Git, path: string, revision: string): Promise<vscode.Uri> {
  const commit = await commitOf(git, path, revision);
  await findBlob(git, path, commit);
  return revisionUri(path, commit);
}

/** Returns undefined for a file that is binary, or too large to open as text. */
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
