import type { Clock } from './clock';
import type { Disposable } from './events';

/** With no event for this long, and nothing going on, a window is idle. */
export const settleMs = 20_000;
export const idleMs = 60_000;

/** Timers for polling what has no event. While the window is idle they wait a minute, or until it stirs. */
export class Pace {
  private stirredAt: number;
  private readonly slowed = new Set<() => void>();

  /** `isBusy` holds while something may change at any moment: the user is present, or an agent works. */
  constructor(
    private readonly clock: Clock,
    private readonly isBusy: () => boolean = () => true,
  ) {
    this.stirredAt = clock.now();
  }

  after(ms: number, action: () => void): Disposable {
    const { clock, slowed } = this;
    if (clock.now() - this.stirredAt < settleMs || this.isBusy()) return clock.after(ms, action);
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

  /** Something has happened, so whatever was put off is due now. */
  readonly stir = (): void => {
    this.stirredAt = this.clock.now();
    for (const hurry of this.slowed) hurry();
    this.slowed.clear();
  };
}
