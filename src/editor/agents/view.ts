import * as vscode from 'vscode';
import { Branches } from '../../git/branch';
import type { Git } from '../../git/git';
import type { Roster } from '../../roster/roster';
import { waitingSince } from '../../roster/summary';
import type { Status } from '../status';
import { type Line, lineItem, linesOf, rowItem } from './row-items';

/** A row, or a line under it. */
export interface Entry {
  key: string;
  line?: Line;
}

/** The editor redraws a tree at once, and then only after 200 ms with no change. So changes are passed on less often. */
const refreshMs = 250;
/** A change such as a new count of tokens waits, so that it does not hold back a change of state just after it. */
const detailMs = 1_000;
/** A row tells in minutes how long it has been in its state. */
const ageMs = 60_000;

/** The Agents view. Rows keep their places, so that a click lands on the one that was meant. */
export class AgentsView implements vscode.TreeDataProvider<Entry>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView('termspan.agents', { treeDataProvider: this });
  private readonly subscription: vscode.Disposable;
  private readonly branches: Branches;
  private refreshing?: { timer: NodeJS.Timeout; at: number };
  private refreshedAt = 0;
  /** What the user must see at once, as it last was. */
  private essentials = '';
  private readonly clicks = new Map<string, { entry: Entry; registration: vscode.Disposable }>();

  constructor(private readonly parts: { roster: Roster; status: Status; git: Git }) {
    this.branches = new Branches(parts.git, () => this.refreshIn(0));
    this.subscription = parts.roster.onDidChange(() => this.rosterChanged());
  }

  getChildren(entry?: Entry): Entry[] {
    const { roster } = this.parts;
    if (!entry) return roster.all().map(({ key }) => ({ key }));
    const record = entry.line ? undefined : roster.get(entry.key);
    return record ? linesOf(record).map((line) => ({ key: entry.key, line })) : [];
  }

  getTreeItem(entry: Entry): vscode.TreeItem {
    const record = this.parts.roster.get(entry.key);
    // It has gone since it was listed, and the next refresh removes it.
    if (!record) return { label: '' };
    const branch = record.cwd && this.branches.at(record.cwd);
    const item = entry.line ? lineItem(record, entry.line) : rowItem(record, branch, Date.now());
    return { ...item, command: item.command ?? this.clickOn(entry) };
  }

  dispose(): void {
    clearTimeout(this.refreshing?.timer);
    const clicks = [...this.clicks.values()].map(({ registration }) => registration);
    vscode.Disposable.from(this.subscription, this.tree, this.changed, ...clicks).dispose();
  }

  private rosterChanged(): void {
    const { roster, status } = this.parts;
    const records = roster.all();
    const value = records.filter((record) => waitingSince(record) !== undefined).length;
    if (value !== (this.tree.badge?.value ?? 0))
      this.tree.badge = { value, tooltip: `${value} waiting for you` };
    status.countWaiting(value);
    const essentials = JSON.stringify(
      records.map((one) => [
        one.key,
        one.phase,
        one.title ?? one.name,
        one.unread,
        one.calledAt,
        one.muted,
        linesOf(one),
      ]),
    );
    this.refreshIn(essentials === this.essentials ? detailMs : 0);
    this.essentials = essentials;
    for (const [id, { entry, registration }] of this.clicks) {
      if (roster.get(entry.key)) continue;
      registration.dispose();
      this.clicks.delete(id);
    }
  }

  private refreshIn(ms: number): void {
    const at = Math.max(Date.now() + ms, Math.min(this.refreshedAt, Date.now()) + refreshMs);
    if (this.refreshing && this.refreshing.at <= at) return;
    clearTimeout(this.refreshing?.timer);
    const refresh = (): void => {
      this.refreshing = undefined;
      this.refreshedAt = Date.now();
      this.changed.fire();
      if (this.parts.roster.all().length > 0) this.refreshIn(ageMs);
    };
    this.refreshing = { at, timer: setTimeout(refresh, at - Date.now()) };
  }

  /** The editor forgets a command's arguments at each refresh, which would lose a click. So each line has a command. */
  private clickOn(entry: Entry): vscode.Command {
    const { key, line } = entry;
    const index = line && 'showing' in line ? this.parts.roster.get(key)?.waiting?.indexOf(line.showing) : '';
    const command = `_termspan.click ${key} ${index}`;
    const run = (): Thenable<unknown> =>
      vscode.commands.executeCommand('termspan.goToAgent', this.clicks.get(command)?.entry);
    this.clicks.set(command, {
      entry,
      registration: this.clicks.get(command)?.registration ?? vscode.commands.registerCommand(command, run),
    });
    return { command, title: 'Go to Agent' };
  }
}
