import type { Clock } from '../base/clock';
import { type Disposable, disposeAll } from '../base/events';
import type { Alert } from './alerts';

export interface ToastHost {
  /** Whether the alert was held back for so long that it is no longer true. */
  isStale(alert: Alert): boolean;
  /** Shows one toast for all of these. `earlier` counts the alerts that they have replaced. */
  present(alerts: [Alert, ...Alert[]], earlier: number): void;
}

/** A stop waits for others until there has been none for `quietMs`, and no longer than `maxMs`. */
export const gather = { quietMs: 1_000, maxMs: 3_000 };
export const periodMs = 5_000;
const maxPerPeriod = 3;
/** Each agent's messages form a group under its key. All stops form one more, under this key, which no agent has. */
const stopsGroup = '';

/**
 * Limits the rate of toasts. Stops that come close together share one toast. Each period allows one toast for stops,
 * one for each agent's messages, and three in all. Of the alerts that were held back, each agent's newest is shown
 * later.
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
    const group = alert.event === 'message' ? alert.key : stopsGroup;
    const held = this.held.get(group) ?? { alerts: new Map<string, Alert>(), earlier: 0 };
    if (group !== stopsGroup && held.alerts.size > 0) held.earlier++;
    this.held.set(group, held);
    held.alerts.set(`${alert.key} ${alert.request}`, alert);
    if (group === stopsGroup) this.extendGathering();
    else this.flush();
  }

  dispose(): void {
    disposeAll([this.gathering?.timer, ...this.recent.values()]);
  }

  private extendGathering(): void {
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
    for (const [group, { alerts, earlier }] of this.held) {
      if (this.recent.size >= maxPerPeriod) return;
      if (this.recent.has(group) || (group === stopsGroup && this.gathering)) continue;
      this.held.delete(group);
      const [first, ...others] = [...alerts.values()].filter((alert) => !this.host.isStale(alert));
      if (!first) continue;
      const expire = (): void => {
        this.recent.delete(group);
        this.flush();
      };
      this.recent.set(group, this.clock.after(periodMs, expire));
      this.host.present([first, ...others], earlier);
    }
  }
}
