import { isAbsolute, relative } from 'node:path';
import * as vscode from 'vscode';
import { type Diagnostic, type EditorContext, severities } from '../tools/ports/editor';

const nameOf = (uri: vscode.Uri): string => (uri.scheme === 'file' ? uri.fsPath : uri.toString());

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
    uri.scheme === 'file' ? [uri.fsPath] : [],
  );
}

export function editorContext(): EditorContext {
  const { activeTextEditor, visibleTextEditors, tabGroups } = vscode.window;
  // While a terminal in the editor area has the keyboard, no text editor is active.
  const editor = [activeTextEditor, ...visibleTextEditors].find(
    (one) => one && one.document.uri.scheme !== 'output',
  );
  const open = new Map<string, boolean>();
  for (const { input, isDirty } of tabGroups.all.flatMap((group) => group.tabs)) {
    const isFile =
      input instanceof vscode.TabInputText ||
      input instanceof vscode.TabInputCustom ||
      input instanceof vscode.TabInputNotebook;
    const uri = isFile ? input.uri : input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
    if (uri) open.set(nameOf(uri), isDirty);
  }
  return {
    active: editor ? activeIn(editor) : null,
    open: [...open].map(([path, dirty]) => ({ path, dirty })),
  };
}

function activeIn({ document, selection }: vscode.TextEditor): EditorContext['active'] {
  const { start, end } = selection;
  return {
    path: nameOf(document.uri),
    selection: {
      line: start.line + 1,
      column: start.character + 1,
      end_line: end.line + 1,
      end_column: end.character + 1,
    },
    text: document.getText(selection),
  };
}

export function diagnosticsUnder(path?: string): Diagnostic[] {
  const isUnder = (file: string): boolean => {
    const way = relative(path ?? file, file);
    return !/^\.\.([/\\]|$)/.test(way) && !isAbsolute(way);
  };
  return vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) =>
    (isUnder(uri.fsPath) ? diagnostics : []).map(({ range: { start }, severity, message, source }) => ({
      path: nameOf(uri),
      line: start.line + 1,
      column: start.character + 1,
      severity: severities[severity],
      message: message.slice(0, 2_000),
      source: source ?? null,
    })),
  );
}
