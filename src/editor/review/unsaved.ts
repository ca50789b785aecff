import * as vscode from 'vscode';
import { asObject } from '../../base/json';
import { realPathsOf } from '../../review/store/saves';
import type { Inbox } from '../../roster/inbox';
import { allTabs } from '../tab-groups';

/** The files that have unsaved edits in this window, in an editor of any kind. */
export async function unsavedFiles(): Promise<string[]> {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  const tabs = allTabs();
  const uris = [
    ...[...textDocuments, ...notebookDocuments].filter(({ isDirty }) => isDirty).map(({ uri }) => uri),
    ...tabs.filter(({ isDirty }) => isDirty).map(({ input }) => asObject(input).uri),
  ];
  const paths = uris.flatMap((uri) => (uri instanceof vscode.Uri && uri.scheme === 'file' ? uri.fsPath : []));
  return (await Promise.all(paths.map(realPathsOf))).flat();
}

/**
 * The files that have unsaved edits in any window. A window that does not answer is skipped, since the editor keeps
 * its edits in any case.
 */
export async function unsavedAnywhere(inbox: Inbox): Promise<string[]> {
  const windows = inbox.windows().filter(({ trouble }) => !trouble);
  const answers = await Promise.allSettled(windows.map(({ pid }) => inbox.actIn(pid, { type: 'unsaved' })));
  return answers.flatMap((answer) => (answer.status === 'fulfilled' && answer.value.unsaved) || []);
}
