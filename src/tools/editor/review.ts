import { join } from 'node:path';
import * as z from 'zod';
import { printable } from '../../base/text';
import type { Note } from '../../review/comments';
import { pathFrom } from '../../system/paths';
import type { Caller } from '../ports/caller';
import type { CallerChanges } from '../ports/review';
import type { Fields } from '../tool';
import { defineEditorTool, pathArgument } from './define';
import { baseFolders, locate, lookFor } from './paths';

const line = z.int().min(1).optional();
const commentId = z.string().max(20);

function filesOf({ top, changes }: CallerChanges, { cwd }: Caller): Fields[] {
  const named = (path: string): string => pathFrom(cwd, join(top, path));
  return changes.map(({ path, from, status, added, removed, doubt }) => ({
    path: named(path),
    status,
    added: added ?? null,
    removed: removed ?? null,
    ...(from !== undefined && { from: named(from) }),
    ...(doubt && { shared: true }),
  }));
}

export const showDiff = defineEditorTool({
  name: 'show_diff',
  toolset: 'manage',
  description:
    "Show the user a file's changes, or all of yours, in the editor's diff view. No file is changed.",
  input: {
    path: pathArgument.optional().describe('A file as it is now, or a folder; default: all your changes'),
    against: pathArgument.default('HEAD').describe('Another file, or a git revision'),
    line: line.describe('In the file, from 1'),
  },
  async run({ path: wanted, against, line: at }, { editor, caller }) {
    const from = baseFolders(caller, editor);
    const { path, kind } =
      wanted === undefined ? { path: undefined, kind: 'folder' } : await locate(wanted, from);
    if (path !== undefined && kind === 'file') {
      const found = against === 'HEAD' ? undefined : await lookFor(against, from);
      const other = found?.kind === 'file' ? { file: found.path } : { revision: against };
      const { deferred } = await editor.show(caller, { diff: { path, line: at, ...other } });
      return { path, ...(deferred && { note: deferred }) };
    }
    if (at !== undefined) throw new Error('line needs the path of a file.');
    const found = await editor.review.changesIn(caller, path, against === 'HEAD' ? undefined : against);
    const folder = path ?? found.top;
    const files = filesOf(found, caller);
    if (files.length === 0)
      return { path: folder, files, note: 'There are no changes, so nothing was shown.' };
    const many = { journal: found.journal, commit: found.commit };
    const { deferred } = await editor.show(caller, { diff: { path: folder, revision: against, many } });
    return { path: folder, files, note: deferred };
  },
});

export const getReview = defineEditorTool({
  name: 'get_review',
  toolset: 'inspect',
  description:
    "Get the user's review comments on your changes, with their selection and the files that you changed.",
  input: {},
  async run(_args, { editor, caller }) {
    const review = await editor.review.read(caller);
    const comments = review.threads.flatMap((thread) =>
      thread.comments.map(({ id, author, text }, at) => ({
        id,
        path: pathFrom(caller.cwd, join(review.top, thread.path)),
        line: thread.line,
        end_line: thread.endLine,
        author,
        text,
        resolved: thread.isResolved === true,
        ...(at > 0 && { reply_to: thread.id }),
        ...(thread.isOutdated && { outdated: true }),
        ...('side' in thread.on && { side: thread.on.side }),
      })),
    );
    const { path, selection, text } = review.selection ?? {};
    return {
      files: filesOf(review, caller),
      // Open comments go first, because a list that is too long is cut at its end.
      comments: comments.sort((a, b) => Number(a.resolved) - Number(b.resolved)),
      selection: path && selection && text ? { path: pathFrom(caller.cwd, path), ...selection, text } : null,
    };
  },
});

export const annotateDiff = defineEditorTool({
  name: 'annotate_diff',
  toolset: 'manage',
  description: "Put notes on lines for the user's review, answer their comments and resolve them.",
  input: {
    notes: z
      .array(
        z.strictObject({
          path: pathArgument.optional().describe('The file that the note is on'),
          line: line.describe('Its first line, from 1'),
          end_line: line.describe('Its last line'),
          text: z.string().max(5_000).optional().describe('Without it, the lines are highlighted'),
          reply_to: commentId.optional().describe("A comment's id, in place of path and line"),
        }),
      )
      .max(100)
      .default([])
      .describe('Notes to add, and replies to comments'),
    resolve: z.array(commentId).max(100).default([]).describe('Ids of comments'),
    clear: z.boolean().default(false).describe('First remove your earlier notes'),
  },
  plainArguments: ['notes', 'path', 'line', 'end_line'],
  async run({ notes: given, resolve, clear }, { editor, caller }) {
    if (given.length + resolve.length === 0 && !clear) throw new Error('Give notes, resolve or clear.');
    const notes: Note[] = [];
    for (const [at, note] of given.entries()) {
      const { path, line: first, end_line: endLine, text: raw = '', reply_to: replyTo } = note;
      const fault = (what: string): Error => new Error(`Note ${at + 1} ${what}. Nothing was added.`);
      const text = printable(raw).trim();
      if (replyTo !== undefined) {
        if (!text) throw fault('is a reply with no text');
        notes.push({ replyTo, text });
        continue;
      }
      if (path === undefined || first === undefined) throw fault('needs path and line, or reply_to');
      if ((endLine ?? first) < first) throw fault('has end_line before line');
      const file = await locate(path, baseFolders(caller, editor), 'file');
      notes.push({ path: file.path, line: first, endLine, text });
    }
    const { ids, leftOpen } = await editor.review.annotate(caller, { notes, resolve, clear });
    if (leftOpen.length === 0) return { ids };
    return {
      ids,
      note: `Not resolved, since the user has written more there: ${leftOpen.join(', ')}. get_review has it.`,
    };
  },
});
