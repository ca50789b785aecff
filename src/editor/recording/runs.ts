import { relative } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { until } from '../../base/until';
import { isRunning } from '../../system/processes/running';
import type { Shell } from '../../system/shells';
import type { Caller } from '../../tools/ports/caller';
import type { Deadline, Outcome } from '../../tools/ports/terminals';
import { tabText } from '../escapes';
import type { Roster } from '../roster/roster';
import type { Terminals, Tracked } from '../terminals';
import { shellReady } from '../typing';
import { lineFor } from './command-line';
import { followFiles } from './file-route';
import type { Occupancy } from './occupancy';
import { outcomeOf } from './reading';
import type { Recorder } from './recorder';
import type { Execution } from './recording';

const mostOwned = 16;
/** A shell reports a command's end before its prompt is up, and the editor then misreads the line or waits for seconds. */
const promptMs = (shell?: Shell): number => (shell === 'bash' ? 20 : 150);
/** Runs agents' commands, each in a terminal that is free and is its alone until it has started. */
export class Runs {
  private readonly owners = new WeakMap<vscode.Terminal, string>();
  private readonly reserved = new Set<vscode.Terminal>();

  constructor(
    private readonly parts: {
      terminals: Terminals;
      roster: Roster;
      recorder: Recorder;
      occupancy: Occupancy;
    },
  ) {}

  async run(
    caller: Caller,
    job: { command: string; tracked?: Tracked; cwd?: string },
    { ms, signal }: Deadline,
  ): Promise<Outcome & { terminal: string }> {
    if (job.tracked?.refusal) throw new Error(job.tracked.refusal);
    const refusal = job.tracked && (await this.reserve(job.tracked));
    if (refusal)
      throw new Error(
        `${job.tracked?.id} is not free: ${refusal}. Leave out terminal to get one of your own.`,
      );
    const existing = job.tracked ?? (await this.reuse(caller));
    const tracked = existing ?? (await this.create(caller, job.cwd));
    const recording = this.parts.recorder.of(tracked);
    let execution: Execution;
    try {
      const pause = recording.endedAt + promptMs(tracked.shell) - Date.now();
      if (pause > 0) await delay(pause);
      signal.throwIfAborted();
      // An agent's own terminal starts each command where a new one would.
      const cwd = existing && (job.cwd ?? (job.tracked ? undefined : caller.cwd));
      const now = tracked.terminal.shellIntegration?.cwd?.fsPath;
      execution = this.start(tracked, job.command, cwd && now && !relative(cwd, now) ? undefined : cwd);
    } finally {
      this.reserved.delete(tracked.terminal);
    }
    for (const end = Date.now() + ms; execution.running && Date.now() < end && !signal.aborted;) {
      await recording.nextChange(Math.min(end - Date.now(), 1_000), signal);
      // A shell that ends just after its start is replaced by the editor, with no event.
      const gone = (): boolean => execution.running && !isRunning(tracked.pid);
      if (gone() && !(await until(() => !gone(), 5_000))) recording.end(execution, undefined);
    }
    return { terminal: tracked.id, ...(await outcomeOf(tracked, recording, execution)) };
  }

  /** Takes a terminal, or says why not. */
  private async reserve(tracked: Tracked): Promise<string | undefined> {
    const { occupancy } = this.parts;
    const { terminal } = tracked;
    if (this.reserved.has(terminal)) return 'another call is using it';
    this.reserved.add(terminal);
    const fresh = !tracked.restored && !terminal.state.isInteractedWith;
    // The terminals that we make have been waited for. One that closes meanwhile fails below.
    if (fresh && !this.owners.has(terminal))
      await shellReady(this.parts.terminals, terminal).catch(() => undefined);
    let busy = await occupancy.busyWith(tracked);
    // A prompt may run programs of its own for a moment.
    if (busy && !this.parts.recorder.of(tracked).current?.running)
      await until(async () => !(busy = await occupancy.busyWith(tracked)), fresh ? 2_000 : 300);
    const refusal = busy
      ? `it is running ${busy}`
      : !tracked.shell
        ? 'it has no shell that Termspan knows'
        : occupancy.mayHoldTyping(tracked)
          ? 'it has been active since its last command, so the user may be typing there'
          : undefined;
    if (refusal) this.reserved.delete(terminal);
    return refusal;
  }

  private async reuse(caller: Caller): Promise<Tracked | undefined> {
    const own = this.parts.terminals.list().filter(({ terminal }) => this.owners.get(terminal) === caller.id);
    for (const tracked of own) if (!(await this.reserve(tracked))) return tracked;
    return undefined;
  }

  private async create(caller: Caller, cwd = caller.cwd): Promise<Tracked> {
    const { terminals, roster } = this.parts;
    if (
      vscode.window.terminals.filter((terminal) => this.owners.get(terminal) === caller.id).length >=
      mostOwned
    ) {
      throw new Error(`You have ${mostOwned} terminals, and none is free. Stop or close some first.`);
    }
    const terminal = vscode.window.createTerminal({
      name: tabText(`Run: ${roster.find(caller)?.title ?? caller.name}`),
      cwd,
    });
    this.owners.set(terminal, caller.id);
    this.reserved.add(terminal);
    const tracked = await shellReady(terminals, terminal)
      .catch((error: unknown) => {
        terminal.dispose();
        throw error;
      })
      .finally(() => this.reserved.delete(terminal));
    const refusal = await this.reserve(tracked);
    if (!refusal) return tracked;
    if (terminal !== vscode.window.activeTerminal) terminal.dispose();
    throw new Error(
      `A new terminal is not free: ${refusal}. Check what the default terminal profile starts.`,
    );
  }

  private start(tracked: Tracked, command: string, cwd?: string): Execution {
    const { recorder } = this.parts;
    const { terminal, shell = 'sh' } = tracked;
    const line = lineFor(shell, command, cwd);
    // After a reload the editor claims integration for sh too.
    if (terminal.shellIntegration && shell !== 'sh' && shell !== 'cmd') {
      return recorder.expect(tracked, terminal.shellIntegration.executeCommand(line), command);
    }
    if (shell === 'cmd' || shell === 'powershell') {
      throw new Error(
        `This ${shell} terminal has no shell integration, so a command's end could not be known. Use send_to_terminal.`,
      );
    }
    const execution = recorder.of(tracked).begin(command, true);
    followFiles(tracked, execution, line, this.parts).catch(() =>
      recorder.of(tracked).end(execution, undefined),
    );
    return execution;
  }
}
