import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { AgentState } from '../../agents/definition';
import { plainLine } from '../../base/text';
import { Branches } from '../../git/branch';
import type { Git } from '../../git/git';
import type { Showing } from '../../tools/ports/editor';
import { withoutIcons } from '../escapes';
import type { Roster } from '../roster/roster';
import { type Row, stateWords, waitingSince } from '../roster/row';
import { pathOf, type Stage } from '../showing/stage';
import type { Status } from '../status';
import type { Visits } from './visits';

/** A row, or a line under it: its last message, an offer to connect it, or something that it waits to show. */
export interface Entry {
  row: Row;
  under?: 'message' | 'notConnected' | Showing;
}

const icons: Record<AgentState, [icon: string, colour?: string]> = {
  needs_you: ['bell-dot', 'list.warningForeground'],
  working: ['loading~spin'],
  done: ['check', 'testing.iconPassed'],
  exited: ['circle-slash', 'disabledForeground'],
  unknown: ['circle-large-outline'],
};

const isUnconnected = ({ connected, state }: Row): boolean => connected === false && state !== 'exited';

/** The editor redraws a tree only after 200 ms with no change, so changes are passed on less often than that. */
const refreshMs = 300;

/** The Agents view. Rows keep their places, so that a click lands on the one that was meant. */
export class AgentsView implements vscode.TreeDataProvider<Entry>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView('termspan.agents', { treeDataProvider: this });
  private readonly subscription: vscode.Disposable;
  private readonly branches: Branches;
  private refreshing?: NodeJS.Timeout;
  private refreshedAt = 0;
  private readonly clicks = new Map<string, { entry: Entry; registration: vscode.Disposable }>();

  constructor(
    private readonly parts: { roster: Roster; visits: Visits; stage: Stage; status: Status; git: Git },
  ) {
    this.branches = new Branches(parts.git, () => this.refresh());
    this.subscription = parts.roster.onDidChange(() => {
      const value = parts.roster.all().filter(waitingSince).length;
      if (value !== (this.tree.badge?.value ?? 0))
        this.tree.badge = { value, tooltip: `${value} waiting for you` };
      parts.status.countWaiting(value);
      this.refresh();
      const rows = parts.roster.all();
      for (const [id, { entry, registration }] of this.clicks) {
        if (rows.includes(entry.row)) continue;
        registration.dispose();
        this.clicks.delete(id);
      }
    });
  }

  getChildren(entry?: Entry): Entry[] {
    if (!entry) return this.parts.roster.all().map((row) => ({ row }));
    const { row, under } = entry;
    if (under) return [];
    const lines: Entry['under'][] = [...(row.waiting ?? [])];
    if (row.message) lines.unshift('message');
    if (isUnconnected(row)) lines.unshift('notConnected');
    return lines.map((line) => ({ row, under: line }));
  }

  getTreeItem(entry: Entry): vscode.TreeItem {
    const { row, under } = entry;
    if (under === 'notConnected')
      return {
        label: 'Not connected: Set Up…',
        tooltip: `${row.name} has not connected to Termspan from this tab, so it cannot title it. Unless it is still starting, run Set Up and restart it.`,
        iconPath: new vscode.ThemeIcon('plug'),
        command: { command: 'termspan.setUp', title: 'Set Up' },
      };
    const command = this.clickOn(entry);
    if (under === 'message') return { label: '', description: row.message, tooltip: row.message, command };
    if (under)
      return {
        label: basename(pathOf(under)),
        description: 'waits to be opened',
        iconPath: new vscode.ThemeIcon('eye'),
        command,
      };
    const [icon, colour] = icons[waitingSince(row) ? 'needs_you' : row.state];
    const label = row.title ?? row.name;
    const place = row.cwd && [basename(row.cwd), this.branches.at(row.cwd)].filter(Boolean).join(' @ ');
    const facts = [
      stateWords[row.state],
      row.unread && 'unread',
      row.muted && 'muted',
      row.title && row.name,
      place,
      row.pane?.id,
      row.startedBy && `started by ${row.startedBy}`,
    ];
    const description = facts.filter(Boolean).join(' · ');
    const hasLines = this.getChildren(entry).length > 0;
    return {
      // The editor remembers a row as collapsed by its id, so it gets another when lines appear.
      id: `${row.key} ${hasLines}`,
      label: { label, highlights: row.unread ? [[0, label.length]] : [] },
      description,
      tooltip: [label, description, row.cwd, row.message].filter(Boolean).join('\n'),
      accessibilityInformation: { label: `${label}, ${description}` },
      iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
      collapsibleState: vscode.TreeItemCollapsibleState[hasLines ? 'Expanded' : 'None'],
      contextValue: `agent ${row.muted ? 'muted' : 'audible'} ${row.state}`,
      command,
    };
  }

  /** The commands that act on a row. From the palette, they ask which. */
  commands(): Record<string, (entry?: Entry) => Promise<void>> {
    const { roster, visits, stage } = this.parts;
    const onRow = (act: (row: Row, entry?: Entry) => unknown) => async (entry?: Entry) => {
      const row = entry?.row ?? (await this.pick());
      if (row) await act(row, entry);
    };
    return {
      goToAgent: onRow(async (row, entry) => {
        const showing = entry?.under;
        if (typeof showing !== 'object') return visits.goTo(row);
        roster.update(row, { waiting: row.waiting?.filter((other) => other !== showing) });
        await stage.show(row.key, showing, true);
      }),
      renameAgent: onRow(async (row) => {
        const typed = await vscode.window.showInputBox({
          value: row.title,
          prompt: 'A name that the agent cannot change. Leave it empty to let the agent name itself.',
        });
        const title = typed === undefined ? undefined : plainLine(typed).slice(0, 200);
        if (title !== undefined)
          roster.update(row, {
            title: title || undefined,
            titledBy: title ? 'user' : undefined,
            titledAt: Date.now(),
          });
      }),
      muteAgent: onRow((row) => roster.update(row, { muted: true })),
      unmuteAgent: onRow((row) => roster.update(row, { muted: undefined })),
      dismissAgent: onRow((row) => roster.remove(row)),
    };
  }

  dispose(): void {
    clearTimeout(this.refreshing);
    const clicks = [...this.clicks.values()].map(({ registration }) => registration);
    vscode.Disposable.from(this.subscription, this.tree, this.changed, ...clicks).dispose();
  }

  private refresh(): void {
    this.refreshing ??= setTimeout(
      () => {
        this.refreshing = undefined;
        this.refreshedAt = Date.now();
        this.changed.fire();
      },
      Math.max(0, this.refreshedAt + refreshMs - Date.now()),
    );
  }

  /** The editor forgets a command's arguments at each refresh, which would lose a click. So each line has a command. */
  private clickOn(entry: Entry): vscode.Command {
    const { row, under } = entry;
    const command = `_termspan.click ${row.key} ${typeof under === 'object' ? row.waiting?.indexOf(under) : ''}`;
    const run = (): Thenable<unknown> =>
      vscode.commands.executeCommand('termspan.goToAgent', this.clicks.get(command)?.entry);
    this.clicks.set(command, {
      entry,
      registration: this.clicks.get(command)?.registration ?? vscode.commands.registerCommand(command, run),
    });
    return { command, title: 'Go to Agent' };
  }

  private async pick(): Promise<Row | undefined> {
    const items = this.parts.roster.all().map((row) => ({
      label: withoutIcons(row.title ?? row.name),
      description: stateWords[row.state],
      row,
    }));
    return (
      await vscode.window.showQuickPick(items, {
        placeHolder: items.length > 0 ? 'Which agent?' : 'No agent is running.',
      })
    )?.row;
  }
}
