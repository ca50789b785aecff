import * as vscode from 'vscode';
import { isUnder } from '../system/paths';
import { type Diagnostic, type EditorContext, severities } from '../tools/ports/editor';
import { requestScheme } from './agents/request-pages';
import type { Disclosure } from './showing/disclosure';
import { checkpointScheme, revisionScheme } from './showing/revisions';
import { allTabs } from './tab-groups';

const notTheUsers = 'The selection is left out, since the user has not made it since the window opened.';
const unquoted =
  "Not given: an agent opened this file, which is not the project's own. The user can click in it to allow this.";

const nameOf = (uri: vscode.Uri): string => (uri.scheme === 'file' ? uri.fsPath : uri.toString());

export function windowName(): string {
  return vscode.workspace.name?.replace(/ \[.*\]$/, '') ?? 'Untitled';
}

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
    uri.scheme === 'file' ? [uri.fsPath] : [],
  );
}

export function editorContext(disclosure: Disclosure): EditorContext {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  // While a terminal in the editor area has the keyboard, no text editor is active.
  const editor = [activeTextEditor, ...visibleTextEditors].find(
    (one) => one && one.document.uri.scheme !== 'output',
  );
  const open = new Map<string, boolean>();
  for (const tab of allTabs()) {
    const uri = fileOf(tab);
    if (uri) open.set(nameOf(uri), tab.isDirty);
  }
  const files = [...open].map(([path, dirty]) => ({ path, dirty }));
  if (!editor) return { active: null, open: files };
  if (disclosure.isUsersSelection(editor)) return { active: activeIn(editor), open: files };
  return {
    active: { path: nameOf(editor.document.uri), selection: null, text: '' },
    open: files,
    note: notTheUsers,
  };
}

/** The file that a tab shows. For a diff, that is its right side. */
function fileOf({ input }: vscode.Tab): vscode.Uri | undefined {
  if (input instanceof vscode.TabInputTextDiff) return input.modified;
  const isFile =
    input instanceof vscode.TabInputText ||
    input instanceof vscode.TabInputCustom ||
    input instanceof vscode.TabInputNotebook;
  return isFile ? input.uri : undefined;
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

export function diagnosticsUnder(disclosure: Disclosure, path?: string): Diagnostic[] {
  const isWanted = ({ scheme, fsPath }: vscode.Uri): boolean =>
    ![revisionScheme, checkpointScheme, requestScheme].includes(scheme) && isUnder(fsPath, path ?? fsPath);
  return vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) =>
    (isWanted(uri) ? diagnostics : []).map(({ range: { start }, severity, message, source }) => ({
      path: nameOf(uri),
      line: start.line + 1,
      column: start.character + 1,
      severity: severities[severity],
      message: disclosure.mayQuote(uri) ? message.slice(0, 2_000) : unquoted,
      source: source ?? null,
    })),
  );
}
