import type { Clock } from '../base/clock';
import { type Disposable, disposeAll, Emitter } from '../base/events';
import { Pace } from '../base/pace';
import type { ProcessRef, ProcessTable } from '../system/processes/table';
import { type Shell, shellOf } from '../system/shells';
import { systemTty, type TtyProbe } from '../system/tty-state';
import type { HostTerminal, TerminalHost } from './host';
import { terminalProcess, wslRefusal } from './terminal-process';

/** What the system says of a terminal's process. */
interface ProcessFacts {
  start: string;
  tty?: string;
  /**
   * The name of the process, and which shell that is. VS Code's own `state.shell` is not used, since titles
   * change it.
   */
  program: string;
  shell?: Shell;
  /** If set, why no agent can be started in this terminal and no command run in it. */
  refusal?: string;
  /** The terminal is older than this extension host, as after a reload, so its earlier commands were not seen. */
  restored: boolean;
}

/** A terminal with the process that it runs. Its id outlasts a reload, as the pid does. */
export interface Tracked extends ProcessRef, ProcessFacts {
  id: string;
  /** When this window began to track the terminal. */
  since: number;
  terminal: HostTerminal;
}

const askAgainMs = 1_000;
const maxAskAgainMs = 30_000;
/** How long a command takes to have its effect, such as attaching a tmux session. */
const afterCommandMs = 700;

/** Tracks this window's terminals, each with what the system says of its process. */
export class Terminals implements Disposable {
  private readonly known = new Map<HostTerminal, Tracked>();
  private readonly added = new Emitter<Tracked>();
  private readonly removed = new Emitter<Tracked>();
  readonly onDidAdd = this.added.event;
  readonly onDidRemove = this.removed.event;
  private readonly subscriptions: Disposable[];

  constructor(
    readonly host: TerminalHost,
    readonly processes: ProcessTable,
    readonly clock: Clock,
    readonly probe: TtyProbe = systemTty,
    readonly pace = new Pace(clock),
  ) {
    this.subscriptions = [
      host.onDidOpen((terminal) => this.track(terminal)),
      host.onDidChange((terminal) => this.track(terminal)),
      host.onDidClose((terminal) => this.forget(terminal)),
    ];
    for (const terminal of host.all()) void this.track(terminal);
  }

  /**
   * Calls `listener` a moment after it is registered, and a moment after each burst of commands starting or
   * ending.
   */
  afterCommands(listener: () => unknown): Disposable {
    let timer = this.clock.after(afterCommandMs, listener);
    const postpone = (): void => {
      timer.dispose();
      timer = this.clock.after(afterCommandMs, listener);
    };
    const subscriptions = [this.host.onDidStartCommand(postpone), this.host.onDidEndCommand(postpone)];
    return { dispose: () => disposeAll([timer, ...subscriptions]) };
  }

  list(): Tracked[] {
    return [...this.known.values()];
  }

  get(id: string | undefined): Tracked | undefined {
    return this.list().find((tracked) => tracked.id === id);
  }

  of(terminal: HostTerminal | undefined): Tracked | undefined {
    return terminal && this.known.get(terminal);
  }

  active(): Tracked | undefined {
    return this.of(this.host.active());
  }

  dispose(): void {
    disposeAll(this.subscriptions);
  }

  private async track(terminal: HostTerminal): Promise<void> {
    const pid = await terminal.processId;
    if (pid === undefined || pid < 1 || this.of(terminal)?.pid === pid) return;
    const facts = await this.factsOf(pid);
    if (this.of(terminal)?.pid === pid || terminal.exitStatus) return;
    this.forget(terminal);
    const unknown = { start: '', program: '', restored: true };
    const tracked = { id: `t${pid}`, pid, since: this.clock.now(), terminal, ...(facts ?? unknown) };
    this.known.set(terminal, tracked);
    this.added.fire(tracked);
    if (!facts) this.askAgain(tracked, askAgainMs);
  }

  /**
   * Keeps asking the system about a terminal's process. Until that is known, the terminal is listed, but no
   * caller can be traced to it.
   */
  private askAgain(tracked: Tracked, ms: number): void {
    const ask = async (): Promise<void> => {
      const facts = await this.factsOf(tracked.pid);
      if (this.of(tracked.terminal) !== tracked) return;
      if (facts) this.added.fire(Object.assign(tracked, facts));
      else this.askAgain(tracked, Math.min(2 * ms, maxAskAgainMs));
    };
    this.clock.after(ms, () => {
      void ask();
    });
  }

  private async factsOf(pid: number): Promise<ProcessFacts | undefined> {
    const asking = Promise.all([
      terminalProcess(this.processes, pid, this.clock),
      this.processes.get(process.pid),
    ]);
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

  private forget(terminal: HostTerminal): void {
    const tracked = this.known.get(terminal);
    this.known.delete(terminal);
    if (tracked) this.removed.fire(tracked);
  }
}
