import * as vscode from 'vscode';
import { isSameData } from '../../base/json';
import { Branches } from '../../git/branch';
import type { Git } from '../../git/git';
import type { Card, WindowCards } from '../../roster/card';
import { stateOf } from '../../roster/card-text';
import type { Inbox } from '../../roster/inbox';
import type { ReviewGateway } from '../review/gateway';
import type { Status } from '../status';
import { countWaiting } from './cards';
import { type Entry, isRow, type RowEntry } from './entries';
import type { Restorer } from './restorer';
import { lineItem, linesOf, restoreItem, rowItem, windowItem } from './row-items';

interface Parts {
  inbox: Inbox;
  status: Status;
  git: Git;
  review: ReviewGateway;
  restorer: Pick<Restorer, 'count' | 'onDidChange'>;
}

const clickTargets: Record<string, [command: string, title: string]> = {
  request: ['answerAgent', 'Answer'],
  changes: ['showChanges', 'Show Changes'],
  comments: ['showChanges', 'Show Changes'],
};

/**
 * VS Code 1.114 redraws a tree at the first change, and then only after 200 ms without one. A steady stream of
 * changes would keep the view stale, so refreshes are at least this far apart.
 */
const refreshMs = 250;
/**
 * A minor change, such as a new token count, waits this long, so that its refresh does not delay a change of state
 * just after it.
 */
const detailMs = 1_000;
/** A row shows in minutes how long it has been in its state, so the view is redrawn this often. */
const ageMs = 60_000;

/** The Agents view. Rows keep their places, so that a click lands on the one that was meant. */
export class AgentsView implements vscode.TreeDataProvider<Entry>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Entry[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView('termspan.agents', { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable[];
  private readonly branches: Branches;
  private refreshing?: { timer: NodeJS.Timeout; at: number };
  private refreshedAt = 0;
  /** The last snapshot of the fields whose changes the user must see at once. */
  private essentials = '';
  /** The top level as it was last drawn, and what each window's group then showed. */
  private drawn: { top: Entry[]; groups: Map<number, string> } = { top: [], groups: new Map() };
  private readonly clicks = new Map<string, { entry: RowEntry; registration: vscode.Disposable }>();

  constructor(private readonly parts: Parts) {
    this.branches = new Branches(parts.git, () => this.refreshIn(0));
    this.subscriptions = [
      parts.inbox.onDidChange(() => this.inboxChanged()),
      parts.restorer.onDidChange(() => this.refreshIn(0)),
    ];
  }

  getChildren(entry?: Entry): Entry[] | Promise<Entry[]> {
    const { inbox, review } = this.parts;
    if (!entry) {
      this.drawn.top = this.topLevel();
      return this.drawn.top;
    }
    if ('window' in entry)
      return (inbox.windows().find(({ pid }) => pid === entry.window)?.cards ?? []).map(({ key }) => ({
        key,
      }));
    const card = isRow(entry) && !entry.review ? inbox.card(entry.key) : undefined;
    if (!isRow(entry) || !card) return [];
    const is = entry.line?.is;
    if (is === 'changes' || is === 'comments')
      return review
        .load()
        .then((built) => built.entriesUnder(card, is))
        .catch(() => []);
    return is ? [] : linesOf(card).map((line) => ({ key: card.key, line }));
  }

  /** An entry whose agent or window has gone since it was listed is blank until the next refresh. */
  getTreeItem(entry: Entry): vscode.TreeItem {
    const { inbox, restorer } = this.parts;
    if ('restore' in entry) return restoreItem(restorer.count);
    if ('window' in entry) {
      const window = inbox.windows().find(({ pid }) => pid === entry.window);
      return window ? windowItem(window, window.pid === inbox.own().pid) : { label: '' };
    }
    const card = inbox.card(entry.key);
    if (!card) return { label: '' };
    if (entry.review) return { ...entry.review.item, command: this.clickOn(entry) };
    const item = entry.line ? lineItem(card, entry.line) : rowItem(card, this.branchOf(card), Date.now());
    return { ...item, command: item.command ?? this.clickOn(entry) };
  }

  dispose(): void {
    clearTimeout(this.refreshing?.timer);
    const clicks = [...this.clicks.values()].map(({ registration }) => registration);
    vscode.Disposable.from(...this.subscriptions, this.tree, this.changed, ...clicks).dispose();
  }

  /** An empty view gets no Restore entry, since its welcome text makes that offer. */
  private topLevel(): Entry[] {
    const { inbox, restorer } = this.parts;
    const windows = inbox.windows().filter(({ cards, trouble }) => trouble ?? cards.length > 0);
    const listed: Entry[] = windows.some(({ pid }) => pid !== inbox.own().pid)
      ? windows.map(({ pid }) => ({ window: pid }))
      : inbox.cards().map(({ key }) => ({ key }));
    return listed.length > 0 && restorer.count > 0 ? [...listed, { restore: true }] : listed;
  }

  private inboxChanged(): void {
    const { inbox, status } = this.parts;
    const cards = inbox.cards();
    const value = countWaiting(cards);
    if (value !== (this.tree.badge?.value ?? 0))
      this.tree.badge = { value, tooltip: `${value} waiting for you` };
    status.countWaiting(value);
    const essentials = JSON.stringify([
      inbox.windows().map(({ pid, trouble }) => [pid, trouble]),
      cards.map((card) => ({ ...card, contextTokens: 0, cwd: '', promptedAt: 0 })),
    ]);
    this.refreshIn(essentials === this.essentials ? detailMs : 0);
    this.essentials = essentials;
    const keys = new Set(cards.map(({ key }) => key));
    for (const [id, { entry, registration }] of this.clicks) {
      if (keys.has(entry.key)) continue;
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
      this.redraw();
      if (this.parts.inbox.cards().length > 0) this.refreshIn(ageMs);
    };
    this.refreshing = { at, timer: setTimeout(refresh, at - Date.now()) };
  }

  /**
   * The editor asks for each row's lines one by one. So when the rows are grouped by window, only the groups that
   * have changed are redrawn.
   */
  private redraw(): void {
    const { inbox } = this.parts;
    const { top, groups: before } = this.drawn;
    const now = Date.now();
    const looksOf = ({ name, trouble, cards }: WindowCards): string =>
      JSON.stringify([name, trouble, cards.map((card) => [card, stateOf(card, now), this.branchOf(card)])]);
    const groups = new Map(inbox.windows().map((window) => [window.pid, looksOf(window)]));
    this.drawn = { top, groups };
    const isGrouped = top.some((entry) => 'window' in entry) && !top.some((entry) => 'restore' in entry);
    if (!isGrouped || !isSameData(top, this.topLevel())) return this.changed.fire(undefined);
    const differing = top.filter(
      (entry) => 'window' in entry && groups.get(entry.window) !== before.get(entry.window),
    );
    if (differing.length > 0) this.changed.fire(differing);
  }

  private branchOf({ cwd }: Card): string | undefined {
    return cwd && this.branches.at(cwd);
  }

  /**
   * VS Code 1.114 forgets the arguments of a tree item's command at each refresh, which would lose a click. So each
   * line gets a command of its own, which needs no arguments.
   */
  private clickOn(entry: RowEntry): vscode.Command {
    const { key, line, review } = entry;
    const [target, title] = clickTargets[review ? 'changes' : (line?.is ?? '')] ?? [
      'goToAgent',
      'Go to Agent',
    ];
    const index = line?.is === 'showing' ? this.parts.inbox.card(key)?.showings.indexOf(line.text) : '';
    const command = `_termspan.${target} ${key} ${review ? `${review.is} ${review.id}` : index}`;
    const run = (): Thenable<unknown> =>
      vscode.commands.executeCommand(`termspan.${target}`, this.clicks.get(command)?.entry);
    this.clicks.set(command, {
      entry,
      registration: this.clicks.get(command)?.registration ?? vscode.commands.registerCommand(command, run),
    });
    return { command, title };
  }
}
