import { type Disposable, disposeAll } from '../../base/events';
import { foregroundOf } from '../../system/processes/foreground';
import type { HostTerminal } from '../host';
import type { Recorder } from '../recording/recorder';
import type { Terminals, Tracked } from '../terminals';

/** How long a typed command may take to be reported as started. */
const startMs = 1_000;

/** Whether a terminal is busy, and whether a line may be half typed in it. The editor tells neither. */
export class TerminalActivity implements Disposable {
  /** True if it has been active since its last command ended; absent until either happens. */
  private readonly touched = new WeakMap<HostTerminal, boolean>();
  private readonly submitted = new WeakMap<Tracked, { at: number; cursor: string }>();
  private readonly subscriptions: Disposable[];

  constructor(
    private readonly terminals: Terminals,
    private readonly recorder: Recorder,
  ) {
    const { host } = terminals;
    const active = host.active();
    if (active) this.touch(active);
    this.subscriptions = [
      host.onDidActivate((terminal) => terminal && this.touch(terminal)),
      host.onDidEndCommand(({ terminal }) => this.ended(terminal)),
    ];
  }

  touch(terminal: HostTerminal): void {
    this.touched.set(terminal, true);
  }

  ended(terminal: HostTerminal): void {
    this.touched.set(terminal, terminal === this.terminals.host.active());
  }

  /** The command that runs there. The system knows of those that shell integration missed. */
  async busyWith(tracked: Tracked): Promise<string | undefined> {
    const { current } = this.recorder.of(tracked);
    if (current?.running && current.command) return current.command;
    return (await this.programIn(tracked)) ?? (current?.running ? 'a command' : undefined);
  }

  async programIn({ pid }: Tracked): Promise<string | undefined> {
    return (await foregroundOf(this.terminals.processes, pid)).program;
  }

  /** An agent has typed at the prompt. If it pressed Enter, a command is about to start. */
  typed(tracked: Tracked, submitted: boolean): void {
    this.touch(tracked.terminal);
    if (submitted)
      this.submitted.set(tracked, {
        at: this.terminals.clock.now(),
        cursor: this.recorder.of(tracked).cursor,
      });
  }

  isExpecting(tracked: Tracked): boolean {
    const last = this.submitted.get(tracked);
    return (
      last?.cursor === this.recorder.of(tracked).cursor && this.terminals.clock.now() - last.at < startMs
    );
  }

  mayHoldTyping({ terminal, restored }: Tracked): boolean {
    if (!restored && !terminal.state.isInteractedWith) return false;
    // Having been typed in with no command since, it holds something, whoever typed it.
    return this.touched.get(terminal) ?? true;
  }

  dispose(): void {
    disposeAll(this.subscriptions);
  }
}
