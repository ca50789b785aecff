import * as vscode from 'vscode';
import { type Shell, shellOf } from '../agents/shells';
import type { TerminalProcess } from '../tools/ports/caller';
import type { ProcessInfo, ProcessTable } from '../tools/ports/processes';
import { until } from '../tools/ports/until';

export interface Tracked extends TerminalProcess {
  terminal: vscode.Terminal;
  tty?: string;
  shell?: Shell;
  /** It is older than this extension host, which has not seen its past. */
  restored: boolean;
}

/** This window's terminals, each with the process that it runs. An id outlasts a reload, as the pid does. */
export class Terminals implements vscode.Disposable {
  private readonly known = new Map<vscode.Terminal, Tracked>();
  private readonly self: Promise<ProcessInfo | undefined>;
  private readonly added = new vscode.EventEmitter<Tracked>();
  private readonly removed = new vscode.EventEmitter<Tracked>();
  readonly onDidAdd = this.added.event;
  readonly onDidRemove = this.removed.event;
  private readonly subscriptions = [
    vscode.window.onDidOpenTerminal((terminal) => void this.track(terminal)),
    vscode.window.onDidCloseTerminal((terminal) => this.forget(terminal)),
    // A relaunch gives a terminal a new process, and no event of its own.
    vscode.window.onDidChangeTerminalState((terminal) => void this.track(terminal)),
    vscode.window.onDidChangeTerminalShellIntegration(({ terminal }) => void this.track(terminal)),
  ];

  constructor(private readonly processes: ProcessTable) {
    this.self = processes.get(process.pid);
    for (const terminal of vscode.window.terminals) void this.track(terminal);
  }

  /** Fires once a burst of commands has started or ended, and has had a moment to take effect. */
  afterCommands(listener: () => unknown): vscode.Disposable {
    const timer = setTimeout(listener, 700).unref();
    return vscode.Disposable.from(
      vscode.window.onDidStartTerminalShellExecution(() => timer.refresh()),
      vscode.window.onDidEndTerminalShellExecution(() => timer.refresh()),
      { dispose: () => clearTimeout(timer) },
    );
  }

  list(): Tracked[] {
    return [...this.known.values()];
  }

  get(id: string | undefined): Tracked | undefined {
    return this.list().find((tracked) => tracked.id === id);
  }

  of(terminal: vscode.Terminal | undefined): Tracked | undefined {
    return terminal && this.known.get(terminal);
  }

  /** Resolves once the terminal has a process; to nothing if it never gets one. */
  private async track(terminal: vscode.Terminal): Promise<Tracked | undefined> {
    const pid = await terminal.processId;
    if (pid === undefined || pid < 1) return undefined;
    const [info, self] =
      this.of(terminal)?.pid === pid ? [] : await Promise.all([this.shellProcess(pid), this.self]);
    if (this.of(terminal)?.pid === pid) return this.of(terminal);
    if (terminal.exitStatus) return undefined;
    this.forget(terminal);
    const { start = '', tty, name = '' } = info ?? {};
    const restored = !info || !self || Number(start) < Number(self.start);
    const tracked = {
      id: `t${pid}`,
      pid,
      start,
      since: Date.now(),
      terminal,
      tty,
      shell: shellOf(name),
      restored,
    };
    this.known.set(terminal, tracked);
    this.added.fire(tracked);
    return tracked;
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, this.added, this.removed).dispose();
  }

  /** Just after its fork, a terminal's process is still a copy of the editor, with no tty. */
  private async shellProcess(pid: number): Promise<ProcessInfo | undefined> {
    let info: ProcessInfo | undefined;
    await until(async () => !(info = await this.processes.get(pid))?.forked, 1_000);
    return info;
  }

  private forget(terminal: vscode.Terminal): void {
    const tracked = this.known.get(terminal);
    this.known.delete(terminal);
    if (tracked) this.removed.fire(tracked);
  }
}
