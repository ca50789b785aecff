import * as z from 'zod';
import { defineEditorTool, pathArgument } from './define';
import { baseFolders, locate, lookFor } from './paths';

const userIsBusy = 'The user is typing, or is in another terminal, so the keyboard stays there.';

const position = z.int().min(1).optional();

export const openInEditor = defineEditorTool({
  name: 'open_in_editor',
  toolset: 'manage',
  description:
    'Show the user a file, at a line or a range. It replaces the last one that you showed, and returns no content.',
  input: {
    path: pathArgument.describe('Absolute, or relative to your working directory. "file.ts:12:5" works too'),
    line: position.describe('First line, from 1'),
    column: position.describe('Column, from 1'),
    end_line: position.describe('Last line to select'),
    focus: z.boolean().default(false).describe('Also move the keyboard there. Only if the user asked'),
  },
  async run(args, { editor, caller }) {
    const from = baseFolders(caller, editor);
    const suffix = /^(.+?):(\d+)(?::(\d+))?:?$/s.exec(args.path);
    // An ending such as ":12:5" is a position, unless a file really has that name.
    const hasPosition = suffix && !(await lookFor(args.path, from));
    const [, name = args.path, row, col] = hasPosition ? suffix : [];
    const { path, kind } = await locate(name, from);
    const endLine = args.end_line;
    const focus = args.focus && editor.mayTakeKeyboard(caller);
    if (kind === 'folder') {
      if (!args.focus)
        throw new Error(`${path} is a folder, and revealing one takes the keyboard. Pass focus: true.`);
      if (!focus) throw new Error(`${path} was not revealed. ${userIsBusy}`);
      await editor.revealFolder(path);
      return { path, line: null };
    }
    const line = args.line ?? (Number(row) || undefined);
    const column = args.column ?? (Number(col) || undefined);
    if (endLine !== undefined && endLine < (line ?? 1))
      throw new Error('end_line is before line. Swap them.');
    const opened = await editor.show(caller, { file: { path, line, column, endLine, focus } });
    if (opened.deferred) return { path, line: line ?? null, note: opened.deferred };
    const isShort = line !== undefined && opened.line !== undefined && opened.line !== line;
    const note = [
      isShort && `The file ends at line ${opened.line}, so it opened there, not at ${line}.`,
      args.focus && !focus && userIsBusy,
    ]
      .filter(Boolean)
      .join(' ');
    return { path, line: opened.line ?? null, ...(note && { note }) };
  },
});
