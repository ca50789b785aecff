import * as vscode from 'vscode';
import { foregroundOf } from '../../system/processes/foreground';
import type { ProcessTable } from '../../system/processes/table';
import type { Tracked } from '../terminals';
import type { Recorder } from './recorder';

/** Whether a terminal is busy, and whether a line may be half typed in it. The editor tells neither. */
export class Occupancy implements vscode.Disposable {
  /** True if it has been active since its last command ended; absent until either happens. */
  private readonly touched = new WeakMap<vscode.Terminal, boolean>();
  private readonly submitted = new WeakMap<Tracked, { at: number; cursor: string }>();
  private readonly subscriptions = [
    vscode.window.onDidChangeActiveTerminal((terminal) => terminal && this.touch(terminal)),
    vscode.window.onDidEndTerminalShellExecution(({ terminal }) => this.ended(terminal)),
  ];

  constructor(
    private readonly recorder: Recorder,
    private readonly processes: ProcessTable,
  ) {
    if (vscode.window.activeTerminal) this.touch(vscode.window.activeTerminal);
  }

  touch(terminal: vscode.Terminal): void {
    this.touched.set(terminal, true);
  }

  ended(terminal: vscode.Terminal): void {
    this.touched.set(terminal, terminal === vscode.window.activeTerminal);
  }

  /** The command that runs there. The system knows of those that shell integration missed. */
  async busyWith(tracked: Tracked): Promise<string | undefined> {
    const { current } = this.recorder.of(tracked);
    if (current?.running && current.command) return current.command;
    return (await this.programIn(tracked)) ?? (current?.running ? 'a command' : undefined);
  }

  async programIn({ pid }: Tracked): Promise<string | undefined> {
    return (await foregroundOf(this.processes, pid)).program;
  }

  /** An agent has typed at the prompt. If it pressed Enter, a command is about to start. */
  typed(tracked: Tracked, submitted: boolean): void {
    this.touch(tracked.terminal);
    if (submitted) this.submitted.set(tracked, { at: Date.now(), cursor: this.recorder.of(tracked).cursor });
  }

  isExpecting(tracked: Tracked): boolean {
    const last = this.submitted.get(tracked);
    return last?.cursor === this.recorder.of(tracked).cursor && Date.now() - last.at < 1_000;
  }

  mayHoldTyping({ terminal, restored }: Tracked): boolean {
    if (!restored && !terminal.state.isInteractedWith) return false;
    // Having been typed in with no command since, it holds something, whoever typed it.
    return this.touched.get(terminal) ?? true;
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
