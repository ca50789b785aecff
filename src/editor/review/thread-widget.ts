// How one stored thread is shown in the editor's comment widget.
import * as vscode from 'vscode';
import { isUnsent, type Thread } from '../../review/comments';

/** A comment as the editor gives it back to a command. */
export interface DrawnComment extends vscode.Comment {
  journal: string;
  id: string;
}

/** A thread that has a widget. `signature` and `isResolved` record what the widget last showed. */
export interface Drawn {
  journal: string;
  id: string;
  widget: vscode.CommentThread;
  signature?: string;
  isResolved?: boolean;
}

export const rangeOf = ({ line, endLine }: Thread): vscode.Range =>
  new vscode.Range(line - 1, 0, endLine - 1, 0);

export function commentsOf(journal: string, thread: Thread, agent: string): DrawnComment[] {
  return thread.comments
    .filter(({ text }) => text !== '')
    .map(({ id, author, text, at, isSent }) => ({
      journal,
      id,
      // The body is a plain string, since Markdown would make links and load images.
      body: text,
      mode: vscode.CommentMode.Preview,
      author: { name: author === 'user' ? 'You' : agent },
      label: author === 'user' && !isSent && isUnsent(thread) ? 'Not sent' : undefined,
      contextValue: author,
      timestamp: new Date(at),
    }));
}

export function updateWidget(drawn: Drawn, thread: Thread, agent: string, isAsked: boolean): void {
  const { journal, widget } = drawn;
  const { isResolved = false, isOutdated } = thread;
  const isHere = ({ uri }: vscode.TextDocument): boolean => uri.toString() === widget.uri.toString();
  // While a file has unsaved edits, the editor moves the thread along with them, so its range is left alone.
  const isEdited = vscode.workspace.textDocuments.some((document) => document.isDirty && isHere(document));
  if (!isEdited && !widget.range?.isEqual(rangeOf(thread))) widget.range = rangeOf(thread);
  const signature = JSON.stringify([thread.comments, isResolved, isOutdated, agent]);
  if (signature === drawn.signature) return;
  const editing = (widget.comments as DrawnComment[]).filter(
    ({ mode }) => mode === vscode.CommentMode.Editing,
  );
  widget.comments = commentsOf(journal, thread, agent).map(
    (one) => editing.find(({ id }) => id === one.id) ?? one,
  );
  widget.label = [isOutdated && 'Outdated', isResolved && 'Resolved', agent].filter(Boolean).join(' · ');
  widget.contextValue = [isResolved ? 'resolved' : 'open', isUnsent(thread) && 'unsent']
    .filter(Boolean)
    .join(' ');
  widget.state = vscode.CommentThreadState[isResolved ? 'Resolved' : 'Unresolved'];
  const isNew = drawn.signature === undefined;
  // A new thread starts collapsed in a file that the user is editing, so that it does not push their lines aside.
  const isFolded = (isResolved && (isNew || isAsked)) || (isNew && isEdited && !isAsked);
  if (isNew || isResolved !== drawn.isResolved)
    widget.collapsibleState = vscode.CommentThreadCollapsibleState[isFolded ? 'Collapsed' : 'Expanded'];
  drawn.signature = signature;
  drawn.isResolved = isResolved;
}
