import { type Disposable, disposeAll } from '../../base/events';
import { isRunning } from '../../system/processes/running';
import { livenessOf, type ProcessRef } from '../../system/processes/table';
import type { HostTerminal } from '../host';
import type { Exports } from '../script/exports';
import type { Terminals, Tracked } from '../terminals';
import type { TerminalActivity } from './activity';
import type { Direct } from './opener';

/** The agent that commands are run for. It has gone when its process has, or for a script its terminal's. */
export interface Owner {
  id: string;
  process?: ProcessRef;
}

/** A terminal that was made for an agent's commands. */
export interface Owned {
  owner: string;
  direct?: Direct;
  /** The user has been in it. */
  isUsed?: boolean;
  /** The pids of jobs that commands have left running. */
  background: number[];
}

const sweepMs = 2_000;

/** What each agent's commands have exported, and its terminals, which are closed once it has gone. */
export class Owners implements Disposable {
  private readonly known = new Map<string, Owner & { exports: Exports }>();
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

  /** The record is the owner's own, and its `exports` are replaced as commands end. */
  enter({ id, process }: Owner, exports: Exports = {}): Owner & { exports: Exports } {
    const record = this.known.get(id) ?? { id, process, exports };
    this.known.set(id, record);
    this.timer ??= this.terminals.pace.after(sweepMs, () => void this.sweep());
    return record;
  }

  get(id: string | undefined): (Owner & { exports: Exports }) | undefined {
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

  private async sweep(): Promise<void> {
    const { processes, pace } = this.terminals;
    for (const { id, process } of [...this.known.values()]) {
      if (!process || (await livenessOf(processes, process)) !== 'gone') continue;
      const unused = this.terminalsOf(id).filter((terminal) => !this.owned.get(terminal)?.isUsed);
      for (const terminal of unused) {
        const tracked = this.terminals.of(terminal);
        if (tracked && (await this.isIdle(tracked))) terminal.dispose();
      }
      // One that is still busy is closed when its command has ended.
      if (unused.length === 0) this.known.delete(id);
    }
    const isWatching = [...this.known.values()].some(({ process }) => process);
    this.timer = isWatching ? pace.after(sweepMs, () => void this.sweep()) : undefined;
  }

  private async isIdle(tracked: Tracked): Promise<boolean> {
    const { terminal, pid } = tracked;
    if (await this.activity.busyWith(tracked)) return false;
    // In fish and PowerShell a background job is the shell's own child.
    const isJobsParent = tracked.shell === 'fish' || tracked.shell === 'powershell';
    if (isJobsParent && (await this.terminals.processes.children(pid).catch(() => [0])).length > 0)
      return false;
    const owned = this.owned.get(terminal);
    return !owned?.isUsed && !owned?.background.some(isRunning) && terminal !== this.terminals.host.active();
  }
}
