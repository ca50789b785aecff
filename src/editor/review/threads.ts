import { join } from 'node:path';
import * as vscode from 'vscode';
import { plainLine } from '../../base/text';
import { type Comments, isUnsent, type Thread } from '../../review/comments';
import type { Store } from '../../review/store/store';
import type { Card } from '../../roster/card';
import type { Inbox } from '../../roster/inbox';
import { isUnder } from '../../system/paths';
import { setting } from '../settings/reader';
import type { ChangesView } from './changes-view';
import { storedSideOf, storedUri } from './sides';

interface Parts {
  store: Store;
  comments: Comments;
  inbox: Inbox;
  view: ChangesView;
}

/** A comment as the editor gives it back to a command. */
export interface DrawnComment extends vscode.Comment {
  journal: string;
  id: string;
}

interface Drawn {
  journal: string;
  id: string;
  widget: vscode.CommentThread;
  signature?: string;
  isResolved?: boolean;
}

export const isHighlight = ({ comments }: Thread): boolean => comments.every(({ text }) => text === '');

export function uriOfThread(journal: string, top: string, { path, on }: Thread): vscode.Uri {
  return 'side' in on ? storedUri({ journal, top, path, ...on }) : vscode.Uri.file(join(top, path));
}

const rangeOf = ({ line, endLine }: Thread): vscode.Range => new vscode.Range(line - 1, 0, endLine - 1, 0);

/** Draws the comments of this window's agents, and of those whose changes it shows, as the editor's comment threads. */
export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('termspan', 'Termspan');
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.findMatchHighlightBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.findMatchForeground'),
  });
  private readonly drawn = new Map<string, Drawn>();
  private readonly highlights = new Map<string, { uri: string; range: vscode.Range }[]>();
  private readonly subscriptions: vscode.Disposable[];
  /** For each journal, a snapshot of its agent's label and changes when it was last drawn. */
  private stamps = new Map<string, string>();
  private drawing: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: Parts) {
    const { comments, inbox, view } = parts;
    this.controller.options = { prompt: 'Reply…', placeHolder: 'A comment for the agent' };
    const followFile = ({ uri, isDirty }: vscode.TextDocument): void => {
      if (isDirty || uri.scheme !== 'file') return;
      const journals = [...this.drawn.values()]
        .filter(({ widget }) => widget.uri.fsPath === uri.fsPath)
        .map(({ journal }) => journal);
      for (const journal of new Set(journals)) void this.draw(journal);
    };
    this.subscriptions = [
      comments.onDidChange((journal) => this.stamps.has(journal) && this.draw(journal)),
      inbox.onDidChange(() => this.keepUp()),
      view.onDidChange(() => {
        this.offerRanges();
        this.keepUp();
        for (const { journal } of view.open()) void this.draw(journal, true);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => followFile(document)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.paint()),
    ];
    this.offerRanges();
    this.keepUp();
  }

  /** The journal that a comment on this document is for. */
  ownerOf(uri: vscode.Uri): { journal: string; top: string } | undefined {
    const stored = storedSideOf(uri);
    const views =
      uri.scheme === 'file' ? this.parts.view.open().filter(({ top }) => isUnder(uri.fsPath, top)) : [];
    return [stored ?? [], views].flat().find(({ journal }) => this.cardOf(journal));
  }

  threadOf(widget: unknown): Pick<Drawn, 'journal' | 'id'> | undefined {
    return [...this.drawn.values()].find((one) => one.widget === widget);
  }

  /** Turns a comment into an input box, or back into its stored text. */
  setEditing(comment: DrawnComment, isEdited: boolean): Promise<unknown> {
    comment.mode = vscode.CommentMode[isEdited ? 'Editing' : 'Preview'];
    for (const one of this.drawn.values()) if (one.widget.comments.includes(comment)) one.signature = 'stale';
    return this.draw(comment.journal, true);
  }

  cardOf(journal: string): Card | undefined {
    const cards = this.parts.inbox.cards().filter(({ changes }) => changes?.journal === journal);
    return cards.find(({ phase }) => phase !== 'exited') ?? cards[0];
  }

  /**
   * Redraws a journal's threads. `isAsked` means that the user has just acted on them, so it does no harm if the
   * editor opens its Comments panel.
   */
  draw(journal: string, isAsked = false): Promise<unknown> {
    return (this.drawing = this.drawing.then(() => this.redraw(journal, isAsked)).catch(() => undefined));
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, this.controller, this.highlight).dispose();
  }

  /** Replaces the provider, which makes the editor ask again where comments can be added. */
  private offerRanges(): void {
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        this.ownerOf(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
  }

  private keepUp(): void {
    const { inbox, view } = this.parts;
    const journals = [
      ...inbox.own().cards.flatMap(({ changes }) => changes?.journal ?? []),
      ...view.open().map(({ journal }) => journal),
    ];
    const before = this.stamps;
    const stampOf = (card: Card | undefined): string =>
      card ? JSON.stringify([card.label, card.changes]) : '';
    this.stamps = new Map(journals.map((journal) => [journal, stampOf(this.cardOf(journal))]));
    for (const journal of new Set([...before.keys(), ...journals])) {
      if (before.get(journal) === this.stamps.get(journal)) continue;
      void this.draw(journal);
      if (!before.get(journal) && view.open().length > 0) this.offerRanges();
    }
  }

  private async redraw(journal: string, isAsked: boolean): Promise<void> {
    const { store, comments } = this.parts;
    const threads = this.stamps.has(journal) ? await comments.current(journal) : [];
    const { top = '' } = threads.length > 0 ? await store.get(journal) : {};
    const card = this.cardOf(journal);
    this.highlights.set(
      journal,
      threads
        .filter((thread) => isHighlight(thread) && !thread.isOutdated && !thread.isResolved)
        .map((thread) => ({ uri: uriOfThread(journal, top, thread).toString(), range: rangeOf(thread) })),
    );
    this.paint();
    // Unless comments.openView is "never", VS Code 1.114 answers a new thread by showing the Comments panel in place
    // of the terminal.
    const mayAdd = isAsked || setting('comments.openView') === 'never';
    const wanted = new Map(
      threads
        .filter((thread) => !isHighlight(thread))
        .map((thread) => [`${journal} ${thread.id} ${thread.path}`, thread]),
    );
    for (const [key, one] of this.drawn)
      if (one.journal === journal && !wanted.has(key) && this.drawn.delete(key)) one.widget.dispose();
    for (const [key, thread] of wanted) {
      if (!mayAdd && !this.drawn.has(key)) continue;
      const agent = plainLine(card?.label ?? 'Agent');
      const uri = uriOfThread(journal, top, thread);
      const drawn = this.drawn.get(key) ?? {
        ...{ journal, id: thread.id },
        // In VS Code 1.139, a thread that is created with no comments takes the keyboard.
        widget: this.controller.createCommentThread(uri, rangeOf(thread), commentsOf(journal, thread, agent)),
      };
      this.drawn.set(key, drawn);
      fill(drawn, thread, agent, isAsked);
    }
  }

  private paint(): void {
    const all = [...this.highlights.values()].flat();
    for (const editor of vscode.window.visibleTextEditors) {
      const own = all.filter(({ uri }) => uri === editor.document.uri.toString());
      editor.setDecorations(
        this.highlight,
        own.map(({ range }) => range),
      );
    }
  }
}

function commentsOf(journal: string, thread: Thread, agent: string): DrawnComment[] {
  return thread.comments
    .filter(({ text }) => text !== '')
    .map(({ id, author, text, at, isSent }) => ({
      ...{ journal, id },
      // The body is a plain string, since Markdown would make links and load images.
      body: text,
      mode: vscode.CommentMode.Preview,
      author: { name: author === 'user' ? 'You' : agent },
      label: author === 'user' && !isSent && isUnsent(thread) ? 'Not sent' : undefined,
      contextValue: author,
      timestamp: new Date(at),
    }));
}

function fill(drawn: Drawn, thread: Thread, agent: string, isAsked: boolean): void {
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
  Object.assign(drawn, { signature, isResolved });
}
