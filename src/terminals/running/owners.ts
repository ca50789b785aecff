import { type Disposable, disposeAll } from '../../base/events';
import { isRunning } from '../../system/processes/running';
import { livenessOf, type ProcessRef } from '../../system/processes/table';
import type { HostTerminal } from '../host';
import type { Exports } from '../script/exports';
import { runsWithoutSubshell } from '../script/job';
import type { Terminals, Tracked } from '../terminals';
import type { TerminalActivity } from './activity';
import type { Direct } from './opener';

/**
 * The agent or script that commands are run for. An agent has gone once its process has ended, and a script
 * once its terminal's process has.
 */
export interface Owner {
  id: string;
  process?: ProcessRef;
}

/** An owner, with what its commands have exported so far. */
export interface OwnerRecord extends Owner {
  exports: Exports;
}

/** A terminal that was made for an agent's commands. */
export interface Owned {
  owner: string;
  direct?: Direct;
  /** The user has been in this terminal, so it is never closed automatically. */
  isUsed?: boolean;
  /** The pids of jobs that commands have left running. */
  background: number[];
}

const sweepMs = 2_000;

/** Keeps each agent's exports and terminals, and closes those terminals once the agent has gone. */
export class Owners implements Disposable {
  private readonly known = new Map<string, OwnerRecord>();
  private readonly owned = new WeakMap<HostTerminal, Owned>();
  private readonly subscriptions: Disposable[];
  private timer?: Disposable;

  constructor(
    private readonly terminals: Terminals,
    private readonly activity: TerminalActivity,
  ) {
    this.subscriptions = [
      terminals.host.onDidActivate((terminal) => {
        const owned = terminal && this.owned.get(terminal);
        if (owned) owned.isUsed = true;
      }),
    ];
  }

  /**
   * Registers an owner if it is new, and returns its record. Callers replace the record's `exports` as commands
   * end.
   */
  enter({ id, process }: Owner, exports: Exports = {}): OwnerRecord {
    const record = this.known.get(id) ?? { id, process, exports };
    this.known.set(id, record);
    this.timer ??= this.scheduleSweep();
    return record;
  }

  get(id: string | undefined): OwnerRecord | undefined {
    return this.known.get(id ?? '');
  }

  own(terminal: HostTerminal, owned: Owned): void {
    this.owned.set(terminal, owned);
  }

  of(terminal: HostTerminal): Owned | undefined {
    return this.owned.get(terminal);
  }

  terminalsOf(id: string): HostTerminal[] {
    return this.terminals.host.all().filter((terminal) => this.owned.get(terminal)?.owner === id);
  }

  dispose(): void {
    this.known.clear();
    disposeAll([this.timer, ...this.subscriptions]);
  }

  private scheduleSweep(): Disposable {
    return this.terminals.pace.after(sweepMs, () => {
      void this.sweep();
    });
  }

  private async sweep(): Promise<void> {
    const { processes } = this.terminals;
    for (const { id, process } of [...this.known.values()]) {
      if (!process || (await livenessOf(processes, process)) !== 'gone') continue;
      const unused = this.terminalsOf(id).filter((terminal) => !this.owned.get(terminal)?.isUsed);
      for (const terminal of unused) {
        const tracked = this.terminals.of(terminal);
        if (tracked && (await this.isIdle(tracked))) terminal.dispose();
      }
      // The owner is kept while it has such terminals, so that a later sweep closes those that are still busy.
      if (unused.length === 0) this.known.delete(id);
    }
    const isWatching = [...this.known.values()].some(({ process }) => process);
    this.timer = isWatching ? this.scheduleSweep() : undefined;
  }

  private async isIdle(tracked: Tracked): Promise<boolean> {
    const { terminal, pid } = tracked;
    if (await this.activity.busyWith(tracked)) return false;
    // In fish and PowerShell a background job is the shell's own child.
    const isJobsParent = runsWithoutSubshell(tracked.shell);
    if (isJobsParent && (await this.terminals.processes.children(pid).catch(() => [0])).length > 0)
      return false;
    const owned = this.owned.get(terminal);
    return !owned?.isUsed && !owned?.background.some(isRunning) && terminal !== this.terminals.host.active();
  }
}
