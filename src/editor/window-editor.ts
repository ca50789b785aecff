import { basename } from 'node:path';
import * as vscode from 'vscode';
import { withoutLinks } from '../base/editor-text';
import { multiFileDiffOf, pathOf } from '../base/showing';
import { plainLine } from '../base/text';
import type { Alerts } from '../roster/alerts';
import type { Inbox } from '../roster/inbox';
import { askUser } from '../roster/questions';
import type { Roster } from '../roster/roster';
import type { Terminals } from '../terminals/terminals';
import type { Titles } from '../terminals/titles/titles';
import type { Editor, Showing } from '../tools/ports/editor';
import type { Review } from '../tools/ports/review';
import { placeOf, tabOf } from '../tools/window/tabs';
import type { Attention } from './agents/attention';
import { diagnosticsUnder, editorContext, workspaceFolders } from './inspection';
import { complain } from './notices';
import { setting } from './settings/reader';
import type { Disclosure } from './showing/disclosure';
import { revealFolder } from './showing/files';
import type { Stage } from './showing/stage';
import { completeStep } from './walkthrough';

interface Parts {
  terminals: Terminals;
  roster: Roster;
  titles: Titles;
  alerts: Alerts;
  attention: Attention;
  stage: Stage;
  disclosure: Disclosure;
  review: Review;
  inbox: Inbox;
}

const maxWaiting = 10;
const onRow = 'It waits on your row in the Agents view until the user opens it.';
const noRoom = 'It is not open, since it would cover what the user is reading.';
const takesKeyboard = 'It is not open yet, since a view of several files takes the keyboard.';

/** The editor, as tools see it. */
export function windowEditor({
  terminals,
  roster,
  titles,
  alerts,
  attention,
  stage,
  disclosure,
  review,
  inbox,
}: Parts): Editor {
  /** Many tabs may be named after the same shell or program, so such a name is given with the tab's position. */
  const tabName = (id: string | undefined): string | undefined => {
    const tracked = terminals.get(id);
    if (!tracked) return undefined;
    const { name } = tabOf(tracked, terminals, roster);
    const isTelling = terminals.list().length === 1 || tracked.terminal.creationOptions.name;
    return isTelling ? name : `${name} (${placeOf({ terminal: tracked.id }, terminals)})`;
  };
  const open = (key: string, path: string): Promise<unknown> =>
    inbox.actIn(process.pid, { type: 'open', key, path });
  return {
    review,
    folders: workspaceFolders,
    context: () => editorContext(disclosure),
    diagnostics: (path) => diagnosticsUnder(disclosure, path),
    mayTakeKeyboard({ terminal }) {
      const active = terminals.active()?.id;
      return !stage.isUserTyping && (terminal === undefined || active === undefined || active === terminal);
    },
    revealFolder,
    async notify(caller, message, level) {
      const row = await roster.enter(caller);
      const heading = row?.title ?? tabName(caller.terminal) ?? caller.name;
      return alerts.called(row, { key: row?.key ?? caller.id, heading, message, level });
    },
    ask: (caller, asking, deadline) =>
      askUser(
        { roster, clock: terminals.clock, announce: (...asked) => alerts.asked(...asked) },
        caller,
        asking,
        deadline,
      ),
    async setTitle(caller, wanted) {
      const row = await roster.enter(caller);
      if (!row) throw new Error('The terminal has closed.');
      const title =
        roster.dispatch(row.key, { type: 'renamed', title: wanted, by: 'agent' })?.title ?? wanted;
      const [state] = await Promise.all([titles.show(row.terminal, title), roster.stored()]);
      if (state === 'shown') {
        completeStep('titleShown');
        return { title, state };
      }
      return {
        title,
        state: 'pending',
        why: state === 'contested' || state === 'renamed' ? state : undefined,
      };
    },
    async show(caller, showing) {
      const owner = roster.find(caller)?.key ?? caller.id;
      const mayWait =
        setting('termspan.backgroundOpens') === 'wait' && !('file' in showing && showing.file.focus);
      const waits = mayWait && !(await attention.isInFront(caller));
      if (waits) await stage.check(owner, showing);
      const shown = waits ? undefined : await stage.show(owner, showing);
      if (shown) return shown;
      // A script has no row of its own. It gets one here if the user has chosen that files wait in the Agents view.
      const row = waits ? await roster.enter(caller) : roster.find(caller);
      const isMany = multiFileDiffOf(showing) !== undefined;
      const why = isMany ? takesKeyboard : noRoom;
      if (!row) {
        void offer(caller.name, showing, () => stage.show(owner, showing, true));
        return {
          deferred: `${waits ? 'It is not open yet.' : why} A notification offers it to the user.`,
        };
      }
      const others = (roster.get(row.key)?.waiting ?? []).filter(
        (other) => pathOf(other) !== pathOf(showing),
      );
      roster.dispatch(row.key, {
        type: 'held',
        waiting: [...others, showing].slice(-maxWaiting),
        isNews: true,
      });
      // The user has probably asked for this diff, and may not have the Agents view open.
      if (isMany && !waits) void offer(row.title ?? row.name, showing, () => open(row.key, pathOf(showing)));
      return { deferred: waits ? onRow : `${why} ${onRow}` };
    },
  };
}

async function offer(name: string, showing: Showing, show: () => Promise<unknown>): Promise<void> {
  const what = `${multiFileDiffOf(showing) ? 'changes in ' : ''}${plainLine(basename(pathOf(showing)))}`;
  const text = withoutLinks(`${name} wants to show ${what}.`);
  if (await vscode.window.showInformationMessage(text, 'Open')) await show().catch(complain);
}
