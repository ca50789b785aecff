import { SerialQueue } from '../../base/serial-queue';
import { until } from '../../base/until';
import type { HostTerminal } from '../host';
import type { Terminals } from '../terminals';
import type { ActiveTerminalTracker } from './active-terminal';

const echoMs = 1_000;

/**
 * Pins tabs with the editor's rename command. That command renames whichever terminal is active, so this class
 * also repairs a rename that reached the wrong one.
 */
export class Pins {
  private readonly queue = new SerialQueue();
  /** The terminals that were renamed by mistake, each with the name that it had before. */
  private readonly misnamed = new Map<HostTerminal, string>();

  constructor(
    private readonly terminals: Pick<Terminals, 'host' | 'clock'>,
    private readonly tracker: Pick<ActiveTerminalTracker, 'confirm'>,
  ) {}

  /**
   * Resolves to the name if it was pinned. `name` is called at the last moment, since it may change during the
   * wait.
   */
  pin(terminal: HostTerminal, name: () => string | undefined): Promise<string | undefined> {
    return this.queue.run(async () => {
      if (!(await this.tracker.confirm(terminal))) return undefined;
      const text = name();
      if (text === undefined) return undefined;
      const hit = await this.rename(terminal, text);
      await this.repairActive();
      return hit ? text : undefined;
    });
  }

  /** Gives the active terminal its name back, if a rename that was meant for another has hit it. */
  repair(): Promise<void> {
    return this.queue.run(() => this.repairActive());
  }

  private async repairActive(): Promise<void> {
    for (const terminal of this.misnamed.keys()) if (terminal.exitStatus) this.misnamed.delete(terminal);
    const active = this.terminals.host.active();
    const text = active && this.misnamed.get(active);
    if (active && text && (await this.tracker.confirm(active))) await this.rename(active, text);
  }

  private async rename(terminal: HostTerminal, name: string): Promise<boolean> {
    const { host, clock } = this.terminals;
    const before = new Map(host.all().map((other) => [other, other.name]));
    const mistaken = (): HostTerminal | undefined =>
      host.all().find((other) => other !== terminal && other.name === name && before.get(other) !== name);
    await host.renameActive(name);
    await until(() => terminal.name === name || mistaken(), echoMs, 10, clock);
    if (terminal.name === name) {
      this.misnamed.delete(terminal);
      return true;
    }
    const other = mistaken();
    if (other && !this.misnamed.has(other)) this.misnamed.set(other, before.get(other) || 'Terminal');
    return false;
  }
}
