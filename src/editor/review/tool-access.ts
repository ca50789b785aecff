import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import * as vscode from 'vscode';
import { gitPath } from '../../git/layout';
import { commitNamed } from '../../git/trees';
import { againstCommit, sinceStart } from '../../review/scopes';
import { isUnder } from '../../system/paths';
import type { Caller } from '../../tools/ports/caller';
import type { Review } from '../../tools/ports/review';
import { editorContext, workspaceFolders } from '../inspection';
import { checkpointScheme } from '../showing/revisions';
import type { ReviewParts } from './parts';
import { inFolder } from './show-commands';
import { storedSideOf } from './sides';

/** Checkpoints and comments, as tools see them. */
export function toolAccess({ roster, follower, turns, comments, git, disclosure }: ReviewParts): Review {
  const journalOf = (caller: Caller): Promise<string> => follower.journalOf(roster.find(caller)?.key);
  return {
    async read(caller) {
      const journal = await journalOf(caller);
      const { top, changes } = await sinceStart(turns, journal, 'own');
      const threads = await comments.current(journal);
      const written = threads.flatMap((thread) => thread.comments).filter(({ author }) => author === 'user');
      if (written.length > 0) await comments.mark(journal, written, 'isRead');
      const { active } = editorContext(disclosure);
      const stored = active?.path.startsWith(`${checkpointScheme}:`)
        ? storedSideOf(vscode.Uri.parse(active.path))
        : undefined;
      const path = stored
        ? join(stored.top, stored.path)
        : await realpath(active?.path ?? '').catch(() => '');
      const isOwn = changes.some((change) =>
        [change.path, change.from].some((one) => one && relative(join(top, one), path) === ''),
      );
      return {
        top,
        changes,
        threads,
        selection: active && isOwn ? { ...active, path } : null,
      };
    },
    async annotate(caller, { notes, ...rest }) {
      const journal = await journalOf(caller);
      const { top } = await turns.store.get(journal);
      const fromTop = async (path: string): Promise<string> => {
        const real = await realpath(path);
        if (!isUnder(real, top))
          throw new Error(`${path} is outside your work tree, ${top}. Nothing was added.`);
        return gitPath(top, real);
      };
      const located = await Promise.all(
        notes.map(async (note) => ({ ...note, path: note.path && (await fromTop(note.path)) })),
      );
      return comments.annotate(journal, { ...rest, notes: located });
    },
    async changesIn(caller, given, revision) {
      const folder = given && (await realpath(given));
      const own = await journalOf(caller).catch(() => undefined);
      const ownTop = own && (await turns.store.get(own)).top;
      const top = folder
        ? await git.topOf(folder)
        : (ownTop ?? (await git.topOf(caller.cwd ?? workspaceFolders()[0] ?? '/')));
      const journal = own && ownTop === top ? own : await turns.store.open({ top });
      if (journal === own && !revision)
        return { journal, ...inFolder(await sinceStart(turns, own, 'own'), folder ?? top) };
      const commit = /^[-^]/.test(revision ?? '')
        ? undefined
        : await commitNamed(git, top, revision ?? 'HEAD');
      if (!commit)
        throw new Error(
          `"${revision ?? 'HEAD'}" is no revision of ${top}. For a folder, against must be one.`,
        );
      return { journal, commit, ...inFolder(await againstCommit(turns, journal, commit), folder ?? top) };
    },
  };
}
