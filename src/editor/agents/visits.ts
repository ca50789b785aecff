import * as vscode from 'vscode';
import type { AgentRecord } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import { inOrderOfNeed } from '../../roster/summary';
import type { Terminals } from '../../terminals/terminals';
import type { PaneRef } from '../../tools/ports/caller';

export interface Panes {
  showPane(pane: PaneRef): Promise<void>;
  isShown(pane: PaneRef): Promise<boolean>;
}

/** Where the user is, and the ways to an agent and back. */
export class Visits implements vscode.Disposable {
  private origin?: { terminal?: vscode.Terminal; row?: AgentRecord };
  /** The active terminal stays so while the user edits, even with the panel closed. */
  private editing = false;
  private readonly subscriptions = [
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
      const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
      this.editing ||= kind === Keyboard || kind === Mouse;
    }),
    vscode.window.onDidChangeActiveTerminal(() => {
      this.editing = false;
      void this.arrive();
    }),
    vscode.window.onDidChangeWindowState(({ focused, active }) => focused && active && this.arrive()),
  ];

  constructor(
    private readonly terminals: Terminals,
    private readonly roster: Roster,
    private readonly panes: () => Panes,
  ) {
    this.subscriptions.push(roster.onDidPrompt((record) => this.prompted(record)));
  }

  isActive({ terminal }: AgentRecord): boolean {
    return !this.editing && this.terminals.active()?.id === terminal;
  }

  /** The user has typed a prompt there, if it is the active terminal. */
  private prompted({ terminal }: AgentRecord): void {
    if (this.terminals.active()?.id === terminal) this.editing = false;
  }

  async isInFront(row: AgentRecord): Promise<boolean> {
    return this.isActive(row) && (!row.pane || this.panes().isShown(row.pane));
  }

  async isWatched(row: AgentRecord): Promise<boolean> {
    return vscode.window.state.focused && this.isInFront(row);
  }

  async goTo(row: AgentRecord): Promise<void> {
    this.terminals.get(row.terminal)?.terminal.show();
    this.editing = false;
    this.markRead(row);
    if (row.pane) await this.panes().showPane(row.pane);
  }

  /** Goes to the agent that has waited longest, and from there to the next. Unread news comes after those. */
  async goToNext(from?: unknown): Promise<void> {
    const queue = inOrderOfNeed(this.roster.all());
    const here = from === 'editor' ? undefined : await this.rowInFront();
    const at = here ? queue.findIndex(({ key }) => key === here.key) : -1;
    const next = queue[(at + 1) % queue.length];
    if (!next) {
      vscode.window.setStatusBarMessage('No agent needs you.', 3_000);
      return;
    }
    if (at === -1)
      this.origin = from === 'editor' ? {} : { terminal: vscode.window.activeTerminal, row: here };
    await this.goTo(next);
  }

  async goBack(): Promise<void> {
    const { origin } = this;
    if (!origin) return;
    if (origin.terminal && !origin.terminal.exitStatus)
      return origin.row ? this.goTo(origin.row) : origin.terminal.show();
    await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async rowInFront(): Promise<AgentRecord | undefined> {
    for (const row of this.roster.all()) if (await this.isInFront(row)) return row;
    return undefined;
  }

  private async arrive(): Promise<void> {
    const row = await this.rowInFront();
    if (row) this.markRead(row);
  }

  private markRead(row: AgentRecord): void {
    this.roster.dispatch(row.key, { type: 'seen' });
  }
}
