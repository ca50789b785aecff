import * as vscode from 'vscode';
import type { AgentRecord, Pane } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import type { Terminals } from '../../terminals/terminals';
import type { Panes } from '../../tools/ports/panes';
import { Sight } from './sight';

/** No event tells that the user has clicked into the active terminal, so one with news or a queued message is looked at this often. */
const lookMs = 500;

/** Whether the user is at this window, and has touched it within the last minute or so. */
export const isUserHere = (): boolean => vscode.window.state.focused && vscode.window.state.active;

/** Which agent the user has before them. An agent's news is read once they have come to it. */
export class Attention implements vscode.Disposable {
  private readonly sight = new Sight();
  /** The active terminal stays so while the user edits a file beside it. */
  private isEditing = false;
  /** When the active terminal last had the keyboard, as far as that was looked at. */
  private keyboardAt = Date.now();
  private timer?: vscode.Disposable;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly terminals: Terminals,
    private readonly roster: Roster,
    private readonly panes: () => Panes,
  ) {
    this.subscriptions = [
      this.sight,
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
        this.isEditing ||= kind === Keyboard || kind === Mouse;
      }),
      vscode.window.onDidChangeActiveTerminal(() => {
        this.isEditing = false;
        this.keyboardAt = Date.now();
        void this.arrive();
      }),
      vscode.window.onDidChangeWindowState(() => isUserHere() && this.arrive()),
      roster.onDidPrompt((record) => this.prompted(record)),
      roster.onDidChange(() => this.watch()),
    ];
  }

  async isInFront({ terminal, pane }: { terminal?: string; pane?: Pane }): Promise<boolean> {
    const active = this.terminals.active();
    if (!active || active.id !== terminal) return false;
    const isSeen =
      (await this.sight.hasKeyboard()) ||
      (!this.isEditing && (await this.sight.isShown(active.terminal)) !== false);
    return isSeen && this.terminals.active() === active && (!pane || this.panes().isShown(pane));
  }

  async isWatched(record: AgentRecord): Promise<boolean> {
    return vscode.window.state.focused && this.isInFront(record);
  }

  async rowInFront(): Promise<AgentRecord | undefined> {
    for (const row of this.inActive()) if (await this.isInFront(row)) return row;
    return undefined;
  }

  /** It is known only while a message is queued for the active terminal's agent. */
  hadKeyboardSince(at: number): boolean {
    return this.keyboardAt > at;
  }

  /** The user has been taken to it. */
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

  /** A prompt was typed in the active terminal, unless the keyboard is known to be elsewhere. */
  private async prompted({ terminal }: AgentRecord): Promise<void> {
    if (!this.isEditing || this.terminals.active()?.id !== terminal) return;
    if ((await this.sight.hasKeyboard()) !== false) this.isEditing = false;
  }

  private async arrive(): Promise<void> {
    for (const row of this.inActive())
      if (row.unread && (await this.isWatched(row))) this.roster.dispatch(row.key, { type: 'seen' });
    this.watch();
  }

  private watch(): void {
    if (this.timer || !isUserHere() || !this.inActive().some(({ unread, queued }) => unread ?? queued))
      return;
    this.timer = this.terminals.clock.after(lookMs, () => {
      void this.lookForUser().finally(() => {
        this.timer = undefined;
        this.watch();
      });
    });
  }

  private async lookForUser(): Promise<void> {
    const hasKeyboard = await this.sight.hasKeyboard();
    if (hasKeyboard !== false) this.keyboardAt = Date.now();
    if (hasKeyboard) await this.arrive();
  }
}
