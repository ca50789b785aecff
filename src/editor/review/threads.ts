import { join } from 'node:path';
import * as vscode from 'vscode';
import { plainLine } from '../../base/text';
import type { Comments, Thread } from '../../review/comments';
import type { Store } from '../../review/store/store';
import type { Card } from '../../roster/card';
import type { Inbox } from '../../roster/inbox';
import { isUnder } from '../../system/paths';
import { setting } from '../settings/reader';
import type { ChangesView } from './changes-view';
import { storedSideOf, storedUri } from './sides';
import { commentsOf, type Drawn, type DrawnComment, rangeOf, updateWidget } from './thread-widget';

interface Parts {
  store: Store;
  comments: Comments;
  inbox: Inbox;
  view: ChangesView;
}

/** A thread with no text only marks its lines, and is drawn as a decoration. */
export const isHighlight = ({ comments }: Thread): boolean => comments.every(({ text }) => text === '');

export function uriOfThread(journal: string, top: string, { path, on }: Thread): vscode.Uri {
  return 'side' in on ? storedUri({ journal, top, path, ...on }) : vscode.Uri.file(join(top, path));
}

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
      comments.onDidChange((journal) => {
        if (this.stamps.has(journal)) void this.draw(journal);
      }),
      inbox.onDidChange(() => this.drawChanged()),
      view.onDidChange(() => {
        this.offerRanges();
        this.drawChanged();
        for (const { journal } of view.open()) void this.draw(journal, true);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => followFile(document)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.drawHighlights()),
    ];
    this.offerRanges();
    this.drawChanged();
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
    this.drawing = this.drawing.then(() => this.redraw(journal, isAsked)).catch(() => undefined);
    return this.drawing;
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

  private drawChanged(): void {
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
    this.drawHighlights();
    // Unless comments.openView is "never", VS Code 1.114 answers a new thread by showing the Comments panel in place
    // of the terminal.
    const mayAdd = isAsked || setting('comments.openView') === 'never';
    const wanted = new Map(
      threads
        .filter((thread) => !isHighlight(thread))
        .map((thread) => [`${journal} ${thread.id} ${thread.path}`, thread]),
    );
    for (const [key, one] of this.drawn) {
      if (one.journal !== journal || wanted.has(key)) continue;
      this.drawn.delete(key);
      one.widget.dispose();
    }
    for (const [key, thread] of wanted) {
      if (!mayAdd && !this.drawn.has(key)) continue;
      const agent = plainLine(card?.label ?? 'Agent');
      const uri = uriOfThread(journal, top, thread);
      const drawn = this.drawn.get(key) ?? {
        journal,
        id: thread.id,
        // In VS Code 1.139, a thread that is created with no comments takes the keyboard.
        widget: this.controller.createCommentThread(uri, rangeOf(thread), commentsOf(journal, thread, agent)),
      };
      this.drawn.set(key, drawn);
      updateWidget(drawn, thread, agent, isAsked);
    }
  }

  private drawHighlights(): void {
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
