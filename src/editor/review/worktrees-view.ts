import { basename } from 'node:path';
import * as vscode from 'vscode';
import { isSameData } from '../../base/json';
import { plainLine } from '../../base/text';
import type { KnownWorktree, WorktreeRecords } from '../../review/worktrees/records';
import type { Inbox } from '../../roster/inbox';
import type { WorktreeEntry } from '../agents/entries';
import { workspaceFolders } from '../inspection';
import { agentsIn } from './worktree-agents';

/** The time within which a new worktree's agent is expected to have its row. */
const launchMs = 15_000;

/**
 * The Worktrees view, which lists the worktrees of this window's repositories that have no agent. It is hidden
 * while there are none.
 */
export class WorktreesView implements vscode.TreeDataProvider<WorktreeEntry>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];
  private trees: KnownWorktree[] = [];
  private folders = '';
  private making = 0;
  private reading: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly records: WorktreeRecords,
    private readonly inbox: Inbox,
  ) {
    this.subscriptions = [
      vscode.window.registerTreeDataProvider('termspan.worktrees', this),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.refresh()),
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused && this.trees.length > 0) this.refresh();
      }),
      inbox.onDidChange(() => {
        const folders = inbox
          .cards()
          .map(({ cwd, phase }) => phase !== 'exited' && cwd)
          .join('\n');
        if (folders !== this.folders) this.refresh();
        this.folders = folders;
      }),
    ];
    this.refresh();
  }

  getChildren(entry?: WorktreeEntry): WorktreeEntry[] {
    return entry ? [] : this.trees.map(({ path }) => ({ worktree: path }));
  }

  getTreeItem(entry: WorktreeEntry): vscode.TreeItem {
    const {
      branch,
      task = '',
      path = entry.worktree,
    } = this.trees.find((tree) => tree.path === entry.worktree) ?? {};
    return {
      id: path,
      label: plainLine(branch ?? basename(path)),
      description: plainLine(task),
      tooltip: [path, task].join('\n').trim(),
      iconPath: new vscode.ThemeIcon('git-branch'),
      command: { command: 'termspan.showChanges', title: 'Show Changes', arguments: [entry] },
    };
  }

  refresh(): void {
    this.reading = this.reading.then(() => this.read()).catch(() => undefined);
  }

  /**
   * Keeps new worktrees out of the view until the returned function is called. A worktree that is being made has no
   * agent yet, but is not left over.
   */
  hold(): () => void {
    this.making++;
    return () => {
      this.making--;
      setTimeout(() => this.refresh(), launchMs).unref();
    };
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, this.changed).dispose();
  }

  private async read(): Promise<void> {
    const all = await this.records.near(workspaceFolders());
    const running = this.inbox.cards().filter(({ phase }) => phase !== 'exited');
    const isListed = (path: string): boolean =>
      this.making === 0 || this.trees.some((tree) => tree.path === path);
    const trees = all.filter(({ path }) => agentsIn(running, path).length === 0 && isListed(path));
    if (isSameData(trees, this.trees)) return;
    this.trees = trees;
    this.changed.fire(undefined);
    await vscode.commands.executeCommand('setContext', 'termspan.hasWorktrees', trees.length > 0);
  }
}
