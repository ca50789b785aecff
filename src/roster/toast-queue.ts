import type { Clock } from '../base/clock';
import { type Disposable, disposeAll } from '../base/events';
import type { Alert } from './alerts';

export interface ToastHost {
  /** It was held back for so long that it no longer holds. */
  isStale(alert: Alert): boolean;
  /** Shows one toast for all of these. `earlier` counts the alerts that they have replaced. */
  present(alerts: [Alert, ...Alert[]], earlier: number): void;
}

/** A stop waits for others until there has been none for `quietMs`, and no longer than `maxMs`. */
export const gather = { quietMs: 1_000, maxMs: 3_000 };
export const periodMs = 5_000;
const maxPerPeriod = 3;
/** All stops share one turn, as an agent's messages do. No row has this key. */
const stops = '';

/**
 * Keeps toasts few. Stops that come close together make one. In each period there is one for stops, one for each
 * agent's messages, and three in all. Of those held back, each agent's newest follows.
 */
export class ToastQueue implements Disposable {
  private readonly recent = new Map<string, Disposable>();
  private readonly held = new Map<string, { alerts: Map<string, Alert>; earlier: number }>();
  private gathering?: { since: number; timer: Disposable };

  constructor(
    private readonly host: ToastHost,
    private readonly clock: Clock,
  ) {}

  post(alert: Alert): void {
    const turn = alert.event === 'message' ? alert.key : stops;
    const held = this.held.get(turn) ?? { alerts: new Map<string, Alert>(), earlier: 0 };
    if (turn !== stops && held.alerts.size > 0) held.earlier++;
    this.held.set(turn, held);
    held.alerts.set(`${alert.key} ${alert.request}`, alert);
    if (turn === stops) this.gatherOn();
    else this.flush();
  }

  dispose(): void {
    disposeAll([this.gathering?.timer, ...this.recent.values()]);
  }

  private gatherOn(): void {
    const now = this.clock.now();
    const { since = now, timer } = this.gathering ?? {};
    timer?.dispose();
    const done = (): void => {
      this.gathering = undefined;
      this.flush();
    };
    this.gathering = {
      since,
      timer: this.clock.after(Math.min(gather.quietMs, since + gather.maxMs - now), done),
    };
  }

  private flush(): void {
    for (const [turn, { alerts, earlier }] of this.held) {
      if (this.recent.size >= maxPerPeriod) return;
      if (this.recent.has(turn) || (turn === stops && this.gathering)) continue;
      this.held.delete(turn);
      const [first, ...others] = [...alerts.values()].filter((alert) => !this.host.isStale(alert));
      if (!first) continue;
      const expire = (): void => {
        this.recent.delete(turn);
        this.flush();
      };
      this.recent.set(turn, this.clock.after(periodMs, expire));
      this.host.present([first, ...others], earlier);
    }
  }
}
