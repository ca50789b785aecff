import * as vscode from 'vscode';
import type { Editor } from '../tools/ports/editor';
import { openFile, revealFolder } from './files';
import type { Images } from './images';
import type { Roster } from './roster/roster';
import type { Terminals } from './terminals';
import type { Titles } from './titles/titles';
import type { Toasts } from './toasts';

interface Parts {
  terminals: Terminals;
  roster: Roster;
  titles: Titles;
  toasts: Toasts;
  images: Images;
}

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
    uri.scheme === 'file' ? [uri.fsPath] : [],
  );
}

/** The editor, as tools see it. */
export function windowEditor({ terminals, roster, titles, toasts, images }: Parts): Editor {
  return {
    folders: workspaceFolders,
    async setTitle(caller, title) {
      const row = roster.enter(caller);
      if (!row) throw new Error('The terminal has closed.');
      roster.update(row, { title, titledBy: 'agent', titledAt: Date.now() });
      const shown = await titles.refresh(row.terminal);
      return { title, state: shown && row.title === title ? 'shown' : 'pending' };
    },
    openFile: (_caller, view) => openFile(view),
    revealFolder,
    showImage: (caller, image) => images.show(caller.id, image),
    notify(caller, message, level) {
      const row = roster.enter(caller);
      if (row) roster.update(row, { message, unread: true });
      const show = row && (() => terminals.get(row.terminal)?.terminal.show());
      toasts.post({
        key: row?.key ?? caller.id,
        heading: roster.labelOf(caller) ?? caller.name,
        message,
        level,
        show,
      });
      return true;
    },
  };
}
