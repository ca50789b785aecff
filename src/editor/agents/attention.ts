import * as vscode from 'vscode';
import type { AgentRecord, Pane } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import type { Terminals } from '../../terminals/terminals';
import type { Panes } from '../../tools/ports/panes';
import { TerminalVisibility } from './terminal-visibility';

/**
 * No event reports a click into the active terminal. So while its agent has unread news or a queued message, the
 * keyboard focus is polled this often.
 */
const pollMs = 500;

/** Whether the user is at this window, and has touched it within the last minute or so. */
export const isUserHere = (): boolean => vscode.window.state.focused && vscode.window.state.active;

/** Tracks which agent the user is looking at, and marks an agent's news as read once the user comes to it. */
export class Attention implements vscode.Disposable {
  private readonly visibility = new TerminalVisibility();
  /**
   * Whether the user is working in a text editor. A terminal remains the active one while they edit a file beside
   * it.
   */
  private isEditing = false;
  /** When the active terminal was last seen to have the keyboard. */
  private keyboardAt = Date.now();
  private timer?: vscode.Disposable;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly terminals: Terminals,
    private readonly roster: Roster,
    private readonly panes: () => Panes,
  ) {
    this.subscriptions = [
      this.visibility,
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
        this.isEditing ||= kind === Keyboard || kind === Mouse;
      }),
      vscode.window.onDidChangeActiveTerminal(() => {
        this.isEditing = false;
        this.keyboardAt = Date.now();
        void this.arrive();
      }),
      vscode.window.onDidChangeWindowState(() => {
        if (isUserHere()) void this.arrive();
      }),
      roster.onDidPrompt((record) => this.prompted(record)),
      roster.onDidChange(() => this.watch()),
    ];
  }

  async isInFront({ terminal, pane }: { terminal?: string; pane?: Pane }): Promise<boolean> {
    const active = this.terminals.active();
    if (!active || active.id !== terminal) return false;
    const isSeen =
      (await this.visibility.hasKeyboard()) ||
      (!this.isEditing && (await this.visibility.isShown(active.terminal)) !== false);
    return isSeen && this.terminals.active() === active && (!pane || this.panes().isShown(pane));
  }

  async isWatched(record: AgentRecord): Promise<boolean> {
    return vscode.window.state.focused && this.isInFront(record);
  }

  async rowInFront(): Promise<AgentRecord | undefined> {
    for (const row of this.inActive()) if (await this.isInFront(row)) return row;
    return undefined;
  }

  /**
   * Whether the active terminal has had the keyboard since `at`. Rely on this only while a message is queued for
   * that terminal's agent, since the focus is not always polled.
   */
  hadKeyboardSince(at: number): boolean {
    return this.keyboardAt > at;
  }

  /** Notes that the user has been taken to this agent, which marks its news as read. */
  reached({ key }: AgentRecord): void {
    this.isEditing = false;
    this.roster.dispatch(key, { type: 'seen' });
  }

  dispose(): void {
    this.timer?.dispose();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private inActive(): AgentRecord[] {
    return this.roster.in(this.terminals.active()?.id);
  }

  /**
   * When the active terminal's agent gets a prompt, the user is taken to have typed it there, unless the keyboard
   * is known to be elsewhere.
   */
  private async prompted({ terminal }: AgentRecord): Promise<void> {
    if (!this.isEditing || this.terminals.active()?.id !== terminal) return;
    if ((await this.visibility.hasKeyboard()) !== false) this.isEditing = false;
  }

  private async arrive(): Promise<void> {
    for (const row of this.inActive())
      if (row.unread && (await this.isWatched(row))) this.roster.dispatch(row.key, { type: 'seen' });
    this.watch();
  }

  private watch(): void {
    if (this.timer || !isUserHere() || !this.inActive().some(({ unread, queued }) => unread ?? queued))
      return;
    this.timer = this.terminals.clock.after(pollMs, () => {
      void this.lookForUser().finally(() => {
        this.timer = undefined;
        this.watch();
      });
    });
  }

  private async lookForUser(): Promise<void> {
    const hasKeyboard = await this.visibility.hasKeyboard();
    if (hasKeyboard !== false) this.keyboardAt = Date.now();
    if (hasKeyboard) await this.arrive();
  }
}
