import { type Disposable, disposeAll } from '../../base/events';
import { foregroundOf } from '../../system/processes/foreground';
import type { HostTerminal } from '../host';
import type { Execution } from '../recording/recording';
import { isScriptShell, type ScriptShell } from '../script/job';
import { isAtPrompt } from './shell-prompt';
import type { Recorder } from '../recording/recorder';
import type { Terminals, Tracked } from '../terminals';

/** How long a typed command may take to be reported as started. */
const startMs = 1_000;
/** A command whose shell has been back at its prompt for this long is over, although no end was reported. */
const unreportedEndMs = 1_000;

/** A shell that waits at its own prompt. It may be another than the one that the terminal began with. */
export interface Prompt {
  shell: ScriptShell;
  pid: number;
  /** It has the editor's shell integration. */
  isIntegrated?: boolean;
}

/** Whether a terminal is busy, and whether a line may be half typed in it. The editor tells neither. */
export class TerminalActivity implements Disposable {
  /** True if it has been active since its last command ended; absent until either happens. */
  private readonly touched = new WeakMap<HostTerminal, boolean>();
  private readonly unsubmitted = new WeakSet<HostTerminal>();
  private readonly submitted = new WeakMap<Tracked, { at: number; cursor: string }>();
  private readonly idleSince = new WeakMap<Execution, number>();
  /** When each terminal was last the active one. */
  private readonly leftAt = new WeakMap<HostTerminal, number>();
  private readonly startedAt: number;
  private readonly subscriptions: Disposable[];

  constructor(
    private readonly terminals: Terminals,
    private readonly recorder: Recorder,
  ) {
    const { host } = terminals;
    this.startedAt = terminals.clock.now();
    let active = host.active();
    if (active) this.touch(active);
    this.subscriptions = [
      host.onDidActivate((terminal) => {
        if (active) this.leftAt.set(active, terminals.clock.now());
        active = terminal;
        if (terminal) this.touch(terminal);
      }),
      host.onDidStartCommand(({ terminal }) => this.unsubmitted.delete(terminal)),
      host.onDidEndCommand(({ terminal }) => this.ended(terminal)),
    ];
  }

  touch(terminal: HostTerminal): void {
    this.touched.set(terminal, true);
  }

  ended(terminal: HostTerminal): void {
    this.touched.set(terminal, terminal === this.terminals.host.active());
  }

  /** The last time at which the user could have typed there. Of the time before a reload nothing is known. */
  lastActive({ terminal, restored }: Tracked): number | undefined {
    if (terminal === this.terminals.host.active()) return Infinity;
    return this.leftAt.get(terminal) ?? (restored ? this.startedAt : undefined);
  }

  /** The command that runs there. The system knows of those that shell integration missed. */
  async busyWith(tracked: Tracked): Promise<string | undefined> {
    const { current } = this.recorder.of(tracked);
    if (current?.running && !current.own) await this.endIfOver(tracked, current);
    if (current?.running && current.command) return current.command;
    return (await this.programIn(tracked)) ?? (current?.running ? 'a command' : undefined);
  }

  /** The shell at whose prompt a line can be typed, or why there is none. */
  async promptOf(tracked: Tracked): Promise<Prompt | { why: string }> {
    const { terminal, restored } = tracked;
    const busy = await this.busyWith(tracked);
    if (busy) return { why: `it is running ${busy}` };
    const { shell, shellProcess } = await foregroundOf(this.terminals.processes, tracked.pid);
    if (!isScriptShell(shell) || !shellProcess) return { why: 'Termspan cannot type into its shell' };
    const isAfterRun = this.recorder.of(tracked).current?.own && this.touched.get(terminal) === false;
    // On Windows the terminal's process may be a launcher, as Git Bash's is, whose child is the shell.
    // A subshell of its prompt looks the same there, so the launcher stands for them both.
    const pid = shellProcess.foreground === undefined ? tracked.pid : shellProcess.pid;
    const hasReported = terminal.shellIntegration?.cwd && pid === tracked.pid && shell === tracked.shell;
    const prompt = { shell, pid, isIntegrated: Boolean(hasReported) };
    // fish 4 reports a question in a start-up file as it does its prompt.
    if (isAfterRun || (hasReported && !restored && shell !== 'fish')) return prompt;
    const isThere = (await isAtPrompt(shell, shellProcess, this.terminals.probe)) ?? hasReported;
    return isThere ? prompt : { why: 'its shell is not known to be at its prompt' };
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

  /** Whether an agent's last keys may end up on the shell's line, as they do if the running program reads none. */
  leftOnLine({ terminal }: Tracked, isLeft: boolean): void {
    if (isLeft) this.unsubmitted.add(terminal);
    else this.unsubmitted.delete(terminal);
  }

  isExpecting(tracked: Tracked): boolean {
    const last = this.submitted.get(tracked);
    return (
      last?.cursor === this.recorder.of(tracked).cursor && this.terminals.clock.now() - last.at < startMs
    );
  }

  mayHoldTyping({ terminal, restored, shell }: Tracked): boolean {
    // The line of any other shell is cleared before ours is typed.
    if (shell === 'powershell' && this.unsubmitted.has(terminal)) return true;
    if (!restored && !terminal.state.isInteractedWith) return false;
    // A terminal's automatic answer to a query counts as an interaction too, but the user types only in the active one.
    return this.touched.get(terminal) ?? restored;
  }

  dispose(): void {
    disposeAll(this.subscriptions);
  }

  /** Shell integration reports no end once a command has replaced its hooks, as `source ~/.bashrc` can. */
  private async endIfOver(tracked: Tracked, execution: Execution): Promise<void> {
    const { processes, probe, clock } = this.terminals;
    const { shell, shellProcess } = await foregroundOf(processes, tracked.pid);
    // A question of fish or of PowerShell looks like its prompt.
    const isTelling = shell === 'bash' || shell === 'zsh' || shell === 'sh';
    if (!isTelling || !shellProcess || !(await isAtPrompt(shell, shellProcess, probe))) {
      this.idleSince.delete(execution);
      return;
    }
    const since = this.idleSince.get(execution) ?? clock.now();
    this.idleSince.set(execution, since);
    if (clock.now() - since < unreportedEndMs) return;
    this.recorder.of(tracked).end(execution, undefined);
    this.ended(tracked.terminal);
  }
}
