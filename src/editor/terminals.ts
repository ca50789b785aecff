import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { ProcessTable } from '../system/processes/table';
import { type Shell, shellOf } from '../system/shells';
import { terminalProcess, wslRefusal } from '../terminals/terminal-process';
import type { TerminalProcess } from '../tools/ports/caller';

export interface Tracked extends TerminalProcess {
  terminal: vscode.Terminal;
  tty?: string;
  /** The name of its process, and the shell that this is. The editor's own `state.shell` changes with titles. */
  program: string;
  shell?: Shell;
  /** Why agents can neither be started nor run commands in it. */
  refusal?: string;
  /** It is older than this extension host, which has not seen its past. */
  restored: boolean;
}

const askAgainMs = 1_000;

/** This window's terminals, each with the process that it runs. An id outlasts a reload, as the pid does. */
export class Terminals implements vscode.Disposable {
  private readonly known = new Map<vscode.Terminal, Tracked>();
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

  private async track(terminal: vscode.Terminal): Promise<void> {
    const pid = await terminal.processId;
    if (pid === undefined || pid < 1 || this.of(terminal)?.pid === pid) return;
    const facts = await this.factsOf(pid);
    if (this.of(terminal)?.pid === pid || terminal.exitStatus) return;
    this.forget(terminal);
    const unknown = { start: '', program: '', restored: true };
    const tracked = { id: `t${pid}`, pid, since: Date.now(), terminal, ...(facts ?? unknown) };
    this.known.set(terminal, tracked);
    this.added.fire(tracked);
    if (!facts) await this.askAgain(tracked);
  }

  /** A terminal whose process is not known can be listed, but no caller can be traced to it. */
  private async askAgain(tracked: Tracked): Promise<void> {
    for (let ms = askAgainMs; this.of(tracked.terminal) === tracked; ms = Math.min(2 * ms, 30 * askAgainMs)) {
      await delay(ms, undefined, { ref: false });
      const facts = await this.factsOf(tracked.pid);
      if (facts && this.of(tracked.terminal) === tracked)
        return this.added.fire(Object.assign(tracked, facts));
    }
  }

  private async factsOf(
    pid: number,
  ): Promise<Omit<Tracked, 'id' | 'pid' | 'since' | 'terminal'> | undefined> {
    const asking = Promise.all([terminalProcess(this.processes, pid), this.processes.get(process.pid)]);
    const [info, self] = await asking.catch(() => []);
    if (!info || !self) return undefined;
    return {
      start: info.start,
      tty: info.tty,
      program: info.name.replace(/^-/, ''),
      shell: shellOf(info.name),
      refusal: wslRefusal(info),
      restored: Number(info.start) < Number(self.start),
    };
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, this.added, this.removed).dispose();
  }

  private forget(terminal: vscode.Terminal): void {
    const tracked = this.known.get(terminal);
    this.known.delete(terminal);
    if (tracked) this.removed.fire(tracked);
  }
}
