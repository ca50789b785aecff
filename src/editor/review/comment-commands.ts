import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';
import { counted } from '../../base/prose';
import { gitPath } from '../../git/layout';
import { messageFor } from '../../review/comment-message';
import { isUnsent, type ThreadLocation } from '../../review/comments';
import { newsOf } from '../../review/undo';
import { can, type Card } from '../../roster/card';
import { quoted } from '../../tools/confirm/legible';
import { maxMessageChars } from '../../tools/window/replies';
import { chooseAgent } from '../agents/choose-agent';
import { offerCopy } from '../agents/sender';
import { isRow } from '../agents/entries';
import { inform } from '../notices';
import type { CommandHandlers } from '../wiring';
import type { ReviewParts } from './parts';
import { storedSideOf } from './sides';
import type { DrawnComment } from './thread-widget';

const maxNewsChars = 9_000;

/** The buttons of a comment thread, and Send Comments. */
export function commentCommands(parts: ReviewParts): CommandHandlers {
  const { threads, comments } = parts;
  /** The journals whose comments are being sent, so that a double click sends them only once. */
  const sending = new Set<string>();
  const resolving = (isResolved: boolean) => async (widget: vscode.CommentThread) => {
    const known = threads.threadOf(widget);
    if (!known) return;
    await comments.setResolved(known.journal, known.id, isResolved);
    await threads.draw(known.journal, true);
    if (isResolved) widget.collapsibleState = vscode.CommentThreadCollapsibleState.Collapsed;
  };
  return {
    addComment: (reply: vscode.CommentReply) =>
      addComment(parts, reply).catch((error: unknown) => {
        void offerCopy(messageOf(error), reply.text);
      }),
    editComment: (comment: DrawnComment) => threads.setEditing(comment, true),
    cancelCommentEdit: (comment: DrawnComment) => threads.setEditing(comment, false),
    async saveComment(comment: DrawnComment) {
      const { journal, id, body } = comment;
      await comments.edit(journal, id, (typeof body === 'string' ? body : body.value).trim() || undefined);
      await threads.setEditing(comment, false);
    },
    async deleteComment({ journal, id }: DrawnComment) {
      await comments.edit(journal, id);
      await threads.draw(journal, true);
    },
    resolveComments: resolving(true),
    reopenComments: resolving(false),
    async sendComments(from?: unknown) {
      const card = await receiverFor(parts, from);
      const id = card?.changes?.journal;
      if (!card || !id || sending.has(id)) return;
      sending.add(id);
      await sendComments(parts, card, id).finally(() => sending.delete(id));
    },
  };
}

async function addComment(
  { threads, comments }: ReviewParts,
  { thread: widget, text }: vscode.CommentReply,
): Promise<void> {
  if (!text.trim()) return;
  const known = threads.threadOf(widget);
  const owner = known ?? threads.ownerOf(widget.uri);
  if (!owner)
    throw new Error('The comment was not kept, since its agent has gone or its changes are no longer shown.');
  if ('id' in owner) await comments.reply(owner.journal, owner.id, text.trim());
  else {
    await comments.add(owner.journal, await locationOf(widget, owner.top), text.trim());
    widget.dispose();
  }
  await threads.draw(owner.journal, true);
}

async function locationOf({ uri, range }: vscode.CommentThread, top: string): Promise<ThreadLocation> {
  const document = await vscode.workspace.openTextDocument(uri);
  const stored = storedSideOf(uri);
  const first = range?.start.line ?? 0;
  const last = range?.end.line ?? 0;
  return {
    path: stored?.path ?? gitPath(top, uri.fsPath),
    line: first + 1,
    endLine: last + 1,
    quote: document
      .getText(new vscode.Range(first, 0, last, Number.MAX_SAFE_INTEGER))
      .replaceAll('\r\n', '\n'),
    stored: stored && { side: stored.side, version: stored.version },
    unsaved: document.isDirty ? document.getText() : undefined,
  };
}

async function sendComments(parts: ReviewParts, card: Card, id: string): Promise<void> {
  const { comments, turns, sender, threads, dialogs } = parts;
  const journal = await turns.store.get(id);
  const all = await comments.current(id);
  const again = !all.some(isUnsent);
  const { text, sent } = messageFor(all, {
    top: journal.top,
    cwd: card.cwd,
    maxChars: maxMessageChars - maxNewsChars - 2,
    again,
  });
  if (sent.length === 0)
    return inform(`You have no open comments for ${quoted(card.label)}. Add some in Show Changes.`);
  // Sending again is allowed, since a queued message may have been cancelled, or its agent may have ended first.
  if (again) {
    const question = `Send ${counted(sent.length, 'open comment')} to ${quoted(card.label)} again?`;
    const detail = 'They have all been sent or queued before.';
    if ((await dialogs.choose(question, detail, ['No', 'Not Now'], ['Send'])) !== 'Send') return;
  }
  // An agent that has no prompt hook can learn of an undo only from this message.
  const news = journal.isHeld ? undefined : newsOf(journal)?.slice(0, maxNewsChars);
  if (!(await sender.deliver(card, [text, news].filter(Boolean).join('\n\n')))) return;
  await comments.mark(id, sent, 'isSent');
  if (news) await turns.store.update(id, (found) => ({ ...found, untold: undefined }));
  await threads.draw(id, true);
  if ((await comments.stored(id)).some(isUnsent))
    inform('Not all comments fitted in one message. Send Comments sends the rest.');
}

async function receiverFor({ inbox, threads, view }: ReviewParts, from: unknown): Promise<Card | undefined> {
  if (isRow(from)) return inbox.card(from.key);
  const journal = (from instanceof vscode.Uri ? view.inFront(from) : threads.threadOf(from))?.journal;
  const unsent = inbox.cards().filter((card) => can.comment(card) && card.changes?.unsent);
  if (!journal)
    return chooseAgent(
      inbox,
      unsent.length > 0 ? unsent : inbox.cards().filter(can.comment),
      'Send Comments',
      'No running agent has open comments. Add some in Show Changes.',
    );
  const card = threads.cardOf(journal);
  if (!card || card.phase === 'exited')
    throw new Error('That agent has ended. Resume it, and its comments can be sent.');
  return card;
}
