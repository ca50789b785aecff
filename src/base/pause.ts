import type { Clock } from './clock';

/** The wait between two polls, which an event can cut short. */
export class Pause {
  private isCut = false;
  private end = (): void => undefined;

  constructor(private readonly clock: Clock) {}

  /** Ends the current wait. If there is none, the next one ends at once, since the poll may have missed the event. */
  readonly cut = (): void => {
    this.isCut = true;
    this.end();
  };

  /** Forgets the events that the next poll will see anyway. */
  reset(): void {
    this.isCut = false;
  }

  async wait(ms: number): Promise<void> {
    if (!this.isCut) {
      const slept = this.clock.sleep(ms);
      const cutShort = new Promise<void>((resolve) => {
        this.end = resolve;
      });
      await Promise.race([slept, cutShort]);
    }
    this.reset();
  }
}
