import { type Disposable, disposeAll, Emitter } from '../../base/events';
import { until } from '../../base/until';
import type { HostTerminal } from '../host';
import type { Terminals } from '../terminals';

/** A change of the active terminal this soon after a terminal opens or closes is an effect of that. */
const aftermathMs = 700;
/** How long the active terminal must stay the same. A user who has just switched may only be passing through. */
const settleMs = 250;

/** Whether the editor's `activeTerminal` is the terminal that its rename command hits. */
type Trust = 'trusted' | 'doubted';

/** What last happened to the set of terminals. A terminal is `used` once a command has run in it. */
type LastChange = { at: number } & ({ is: 'closed' } | { is: 'opened' | 'used'; terminal: HostTerminal });

/**
 * Tells when it is safe to run the rename command. In VS Code 1.139, once a terminal has opened or closed in
 * the editor area, `activeTerminal` can name one terminal while the command renames another. That lasts until
 * the user next switches terminals.
 */
export class ActiveTerminalTracker implements Disposable {
  private readonly settled = new Emitter();
  /** Fires once the active terminal has stayed the same for a moment. */
  readonly onDidSettle = this.settled.event;
  private trust: Trust;
  private last: LastChange;
  private settling?: Disposable;
  private readonly subscriptions: Disposable[];

  constructor(private readonly terminals: Pick<Terminals, 'host' | 'clock'>) {
    const { host, clock } = terminals;
    this.trust = host.hasEditorAreaTerminals() ? 'doubted' : 'trusted';
    this.last = { is: 'closed', at: clock.now() };
    const isAftermath = (): boolean => clock.now() - this.last.at <= aftermathMs;
    this.subscriptions = [
      host.onDidChangeEditorArea(({ hasClosed }) => {
        const { last } = this;
        this.trust = 'doubted';
        if (hasClosed || last.is === 'closed') this.note({ is: 'closed', at: clock.now() });
        // A terminal that is moved to the editor area later counts as just opened: it has not been used in its
        // new place.
        else this.note({ is: isAftermath() ? last.is : 'opened', terminal: last.terminal, at: clock.now() });
      }),
      host.onDidOpen((terminal) => this.note({ is: 'opened', terminal, at: clock.now() })),
      host.onDidClose(() => this.note({ is: 'closed', at: clock.now() })),
      host.onDidActivate(() => {
        if (!isAftermath() || !host.hasEditorAreaTerminals()) this.trust = 'trusted';
        this.settle();
      }),
      host.onDidStartCommand(({ terminal }) => {
        if (this.last.is === 'opened' && this.last.terminal === terminal)
          this.last = { ...this.last, is: 'used' };
        this.trustIfUsed();
      }),
    ];
  }

  /** Whether the rename command would hit this terminal now. */
  async confirm(terminal: HostTerminal): Promise<boolean> {
    const { host, clock } = this.terminals;
    if (host.active() !== terminal) return false;
    await until(() => !this.settling, 4 * settleMs, 10, clock);
    // The extension host lags behind the window. A round trip brings in any switch that is still on its way.
    await host.roundTrip();
    this.trustIfUsed();
    return (
      host.active() === terminal && !this.settling && (this.trust === 'trusted' || host.all().length === 1)
    );
  }

  dispose(): void {
    disposeAll([this.settling, ...this.subscriptions]);
  }

  /** A user who has opened a terminal in the editor area and run a command in it must really be in that terminal. */
  private trustIfUsed(): void {
    const { host } = this.terminals;
    const { last } = this;
    if (last.is === 'used' && last.terminal === host.active() && host.isInFrontOfEditorArea(last.terminal))
      this.trust = 'trusted';
  }

  private note(change: LastChange): void {
    this.last = change;
    this.settle();
  }

  private settle(): void {
    this.settling?.dispose();
    this.settling = this.terminals.clock.after(settleMs, () => {
      this.settling = undefined;
      this.settled.fire();
    });
  }
}
