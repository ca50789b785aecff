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
  /** The shell has the editor's shell integration. */
  isIntegrated?: boolean;
}

/** Works out whether a terminal is busy, and whether it may hold a half-typed line. VS Code has no API for either. */
export class TerminalActivity implements Disposable {
  /**
   * Whether each terminal has been active since its last command ended. It has no entry until one of those
   * happens.
   */
  private readonly touched = new WeakMap<HostTerminal, boolean>();
  /** The terminals in which an agent has typed keys without pressing Enter. */
  private readonly unsubmitted = new WeakSet<HostTerminal>();
  /** When an agent last pressed Enter at each terminal's prompt, and the recording's cursor at that time. */
  private readonly submitted = new WeakMap<Tracked, { at: number; cursor: string }>();
  /** Since when the shell has been at its prompt although this command has not been reported as ended. */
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

  /**
   * The last time at which the user could have typed in this terminal. What happened before a reload is not
   * known, so a restored terminal counts as active until then.
   */
  lastActive({ terminal, restored }: Tracked): number | undefined {
    if (terminal === this.terminals.host.active()) return Infinity;
    return this.leftAt.get(terminal) ?? (restored ? this.startedAt : undefined);
  }

  /**
   * The command that runs in this terminal, if any. The process table reveals those that shell integration
   * missed.
   */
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
    // On Windows the terminal's process may be a launcher whose child is the shell, as with Git Bash. That
    // child cannot be told from a subshell that the prompt runs, so the launcher's pid is used for both.
    const pid = shellProcess.foreground === undefined ? tracked.pid : shellProcess.pid;
    const hasReported = terminal.shellIntegration?.cwd && pid === tracked.pid && shell === tracked.shell;
    const prompt = { shell, pid, isIntegrated: Boolean(hasReported) };
    // Shell integration is not enough for fish: fish 4 reports a question in a start-up file just as it reports
    // its prompt.
    if (isAfterRun || (hasReported && !restored && shell !== 'fish')) return prompt;
    const isThere = (await isAtPrompt(shell, shellProcess, this.terminals.probe)) ?? hasReported;
    return isThere ? prompt : { why: 'its shell is not known to be at its prompt' };
  }

  async programIn({ pid }: Tracked): Promise<string | undefined> {
    return (await foregroundOf(this.terminals.processes, pid)).program;
  }

  /** Notes that an agent has typed at the prompt. If it pressed Enter, a command is about to start. */
  typed(tracked: Tracked, submitted: boolean): void {
    this.touch(tracked.terminal);
    if (submitted)
      this.submitted.set(tracked, {
        at: this.terminals.clock.now(),
        cursor: this.recorder.of(tracked).cursor,
      });
  }

  /**
   * Notes whether an agent's last keys may end up on the shell's line, as they do if the running program reads
   * none.
   */
  leftOnLine({ terminal }: Tracked, isLeft: boolean): void {
    if (isLeft) this.unsubmitted.add(terminal);
    else this.unsubmitted.delete(terminal);
  }

  /** Whether an agent has just submitted a line whose command has not been reported as started yet. */
  isExpecting(tracked: Tracked): boolean {
    const last = this.submitted.get(tracked);
    return (
      last?.cursor === this.recorder.of(tracked).cursor && this.terminals.clock.now() - last.at < startMs
    );
  }

  /** Whether the shell's line may hold text that a typed command would destroy or be mixed with. */
  mayHoldTyping({ terminal, restored, shell }: Tracked): boolean {
    // An agent's keys matter only in PowerShell. In any other shell, the line is cleared before ours is typed.
    if (shell === 'powershell' && this.unsubmitted.has(terminal)) return true;
    if (!restored && !terminal.state.isInteractedWith) return false;
    // VS Code also sets `isInteractedWith` when a terminal answers a query by itself. The user can type only in
    // the active terminal, so the terminal must have been active too.
    return this.touched.get(terminal) ?? restored;
  }

  dispose(): void {
    disposeAll(this.subscriptions);
  }

  /** Shell integration reports no end once a command has replaced its hooks, as `source ~/.bashrc` can. */
  private async endIfOver(tracked: Tracked, execution: Execution): Promise<void> {
    const { processes, probe, clock } = this.terminals;
    const { shell, shellProcess } = await foregroundOf(processes, tracked.pid);
    // In fish and PowerShell, a command that asks a question looks like the prompt.
    const hasDistinctPrompt = shell === 'bash' || shell === 'zsh' || shell === 'sh';
    if (!hasDistinctPrompt || !shellProcess || !(await isAtPrompt(shell, shellProcess, probe))) {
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
