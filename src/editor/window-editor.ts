import type { Editor } from '../tools/ports/editor';
import type { Alerts } from './agents/alerts';
import type { Visits } from './agents/visits';
import { revealFolder } from './files';
import { commitOf } from './git';
import { diagnosticsUnder, editorContext, workspaceFolders } from './inspection';
import type { Roster } from './roster/roster';
import { setting } from './settings/reader';
import { pathOf, type Stage } from './showing';
import type { Titles } from './titles/titles';
import { tick } from './walkthrough';

interface Parts {
  roster: Roster;
  titles: Titles;
  alerts: Alerts;
  visits: Visits;
  stage: Stage;
}

const mostWaiting = 10;

/** The editor, as tools see it. */
export function windowEditor({ roster, titles, alerts, visits, stage }: Parts): Editor {
  return {
    folders: workspaceFolders,
    context: editorContext,
    diagnostics: diagnosticsUnder,
    revealFolder,
    notify: (caller, message, level) => alerts.called(caller, message, level),
    async setTitle(caller, wanted) {
      const row = await roster.enter(caller);
      if (!row) throw new Error('The terminal has closed.');
      if (row.titledBy !== 'user')
        roster.update(row, { title: wanted, titledBy: 'agent', titledAt: Date.now() });
      const { title = wanted } = row;
      const [state] = await Promise.all([titles.show(row.terminal, title), roster.stored()]);
      if (state === 'shown') {
        tick('titleShown');
        return { title, state };
      }
      return {
        title,
        state: 'pending',
        why: state === 'contested' || state === 'renamed' ? state : undefined,
      };
    },
    async show(caller, showing) {
      const row = roster.find(caller);
      const mayWait =
        setting('termspan.backgroundOpens') === 'wait' && !('file' in showing && showing.file.focus);
      if (!row || !mayWait || (await visits.isInFront(row)))
        return stage.show(row?.key ?? caller.id, showing);
      // A revision that does not exist is the agent's error, to be told now.
      if ('diff' in showing && 'revision' in showing.diff)
        await commitOf(showing.diff.path, showing.diff.revision);
      const others = (row.waiting ?? []).filter((other) => pathOf(other) !== pathOf(showing));
      roster.update(row, { waiting: [...others, showing].slice(-mostWaiting), unread: true });
      return { deferred: true };
    },
  };
}
