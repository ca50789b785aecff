import * as vscode from 'vscode';
import { withoutIcons } from '../../base/editor-text';
import { plainLine, shorten } from '../../base/text';
import type { AgentRecord } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import { looks } from '../../roster/summary';
import { maxTitleChars } from '../../roster/take-report';
import { pathOf, type Stage } from '../showing/stage';
import type { Entry } from './view';
import type { Visits } from './visits';

/** The commands that act on a row. From the palette, they ask which. */
export function rowCommands(
  roster: Roster,
  visits: Visits,
  stage: Stage,
): Record<string, (entry?: Entry) => Promise<void>> {
  const onRow = (act: (record: AgentRecord, entry?: Entry) => unknown) => async (entry?: Entry) => {
    const record = roster.get(entry?.key ?? (await pick(roster)));
    if (record) await act(record, entry);
  };
  return {
    goToAgent: onRow(async (record, entry) => {
      if (!entry?.line || !('showing' in entry.line)) return visits.goTo(record);
      const { showing } = entry.line;
      const waiting = (record.waiting ?? []).filter((other) => pathOf(other) !== pathOf(showing));
      roster.dispatch(record.key, { type: 'held', waiting, isNews: false });
      await stage.show(record.key, showing, true);
    }),
    renameAgent: onRow(async ({ key, title: value }) => {
      const prompt = 'A name that the agent cannot change. Leave it empty to let the agent name itself.';
      const typed = await vscode.window.showInputBox({ value, prompt });
      if (typed === undefined) return;
      roster.dispatch(key, {
        type: 'renamed',
        title: shorten(plainLine(typed), maxTitleChars) || undefined,
        by: 'user',
      });
    }),
    muteAgent: onRow(({ key }) => roster.dispatch(key, { type: 'muted', muted: true })),
    unmuteAgent: onRow(({ key }) => roster.dispatch(key, { type: 'muted', muted: false })),
    dismissAgent: onRow(({ key }) => roster.remove(key)),
    showStateChanges: onRow(showChanges),
  };
}

async function showChanges({ changes, title, name }: AgentRecord): Promise<void> {
  const items = changes.toReversed().map(({ at, to, source, rule }) => ({
    label: looks[to].words,
    description: new Date(at).toLocaleTimeString(),
    detail: `By ${source}: ${rule}.`,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: `State Changes of ${title ?? name}`,
    placeHolder:
      items.length > 0
        ? 'The newest is first. Enter opens the whole log.'
        : 'No source has told its state yet.',
  });
  if (picked) await vscode.commands.executeCommand('termspan.showLog');
}

async function pick(roster: Roster): Promise<string | undefined> {
  const items = roster.all().map(({ key, title, name, phase }) => ({
    label: withoutIcons(title ?? name),
    description: looks[phase].words,
    key,
  }));
  const placeHolder = items.length > 0 ? 'Which agent?' : 'No agent is running.';
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.key;
}
