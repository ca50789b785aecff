import * as vscode from 'vscode';
import { asObject } from '../../base/json';
import { spellingsOf } from '../../review/store/saves';

/** The files that have unsaved edits in this window, in an editor of any kind. */
export async function unsavedFiles(): Promise<string[]> {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const uris = [
    ...[...textDocuments, ...notebookDocuments].filter(({ isDirty }) => isDirty).map(({ uri }) => uri),
    ...tabs.filter(({ isDirty }) => isDirty).map(({ input }) => asObject(input).uri),
  ];
  const paths = uris.flatMap((uri) => (uri instanceof vscode.Uri && uri.scheme === 'file' ? uri.fsPath : []));
  return (await Promise.all(paths.map(spellingsOf))).flat();
}
