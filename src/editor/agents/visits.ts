import * as vscode from 'vscode';
import type { PaneRef } from '../../tools/ports/caller';
import type { Roster } from '../roster/roster';
import { type Row, waitingSince } from '../roster/row';
import type { Terminals } from '../terminals';

export interface Panes {
  showPane(pane: PaneRef): Promise<void>;
  isShown(pane: PaneRef): Promise<boolean>;
}

/** Where the user is, and the ways to an agent and back. */
export class Visits implements vscode.Disposable {
  private origin?: { terminal?: vscode.Terminal; row?: Row };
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
  ) {}

  isActive({ terminal }: Row): boolean {
    return !this.editing && this.terminals.of(vscode.window.activeTerminal)?.id === terminal;
  }

  /** The user has typed a prompt there, if it is the active terminal. */
  prompted({ terminal }: Row): void {
    if (this.terminals.of(vscode.window.activeTerminal)?.id === terminal) this.editing = false;
  }

  async isInFront(row: Row): Promise<boolean> {
    return this.isActive(row) && (!row.pane || this.panes().isShown(row.pane));
  }

  async isWatched(row: Row): Promise<boolean> {
    return vscode.window.state.focused && this.isInFront(row);
  }

  async goTo(row: Row): Promise<void> {
    this.terminals.get(row.terminal)?.terminal.show();
    this.editing = false;
    this.markRead(row);
    if (row.pane) await this.panes().showPane(row.pane);
  }

  /** Goes to the agent that has waited longest, and from there to the next. Unread news comes after those. */
  async goToNext(from?: unknown): Promise<void> {
    const order = (row: Row): number => waitingSince(row) ?? Date.now() + row.since;
    const queue = this.roster
      .all()
      .filter((row) => waitingSince(row) ?? row.unread)
      .sort((a, b) => order(a) - order(b));
    const here = from === 'editor' ? undefined : await this.rowInFront();
    const at = here ? queue.indexOf(here) : -1;
    const next = queue[(at + 1) % queue.length];
    if (!next) return void vscode.window.setStatusBarMessage('No agent needs you.', 3_000);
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

  private async rowInFront(): Promise<Row | undefined> {
    for (const row of this.roster.all()) if (await this.isInFront(row)) return row;
    return undefined;
  }

  private async arrive(): Promise<void> {
    const row = await this.rowInFront();
    if (row) this.markRead(row);
  }

  private markRead(row: Row): void {
    this.roster.update(row, { unread: undefined, calledAt: undefined });
  }
}
