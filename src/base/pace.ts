import type { Clock } from './clock';
import type { Disposable } from './events';

/** A window is idle once it has had no event for this long, and is not busy. */
export const settleMs = 20_000;
/** How long a poll waits in an idle window. */
export const idleMs = 60_000;

/**
 * Timers for polling things that have no change event. In an idle window each timer is slowed to a minute, and
 * `wake` makes the slowed timers fire at once.
 */
export class Pace {
  private lastEventAt: number;
  private readonly slowed = new Set<() => void>();

  /** `isBusy` is true while something may change at any moment: the user is present, or an agent is working. */
  constructor(
    private readonly clock: Clock,
    private readonly isBusy: () => boolean = () => true,
  ) {
    this.lastEventAt = clock.now();
  }

  after(ms: number, action: () => void): Disposable {
    const { clock, slowed } = this;
    if (clock.now() - this.lastEventAt < settleMs || this.isBusy()) return clock.after(ms, action);
    const run = (): void => {
      slowed.delete(hurry);
      action();
    };
    const hurry = (): void => {
      timer.dispose();
      timer = clock.after(0, run);
    };
    let timer = clock.after(Math.max(ms, idleMs), run);
    slowed.add(hurry);
    return {
      dispose() {
        slowed.delete(hurry);
        timer.dispose();
      },
    };
  }

  /** Reports an event. The window is no longer idle, and the timers that were slowed fire now. */
  readonly wake = (): void => {
    this.lastEventAt = this.clock.now();
    for (const hurry of this.slowed) hurry();
    this.slowed.clear();
  };
}
