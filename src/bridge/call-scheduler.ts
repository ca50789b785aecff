const sliceMs = 5;

/**
 * Keeps a crowd of callers from holding the event loop, which other extensions share. Calls run at once
 * until a slice of time is used up, and from then on one in each turn of the loop.
 */
export class CallScheduler {
  private sliceBegan?: number;
  private readonly waiting: (() => void)[] = [];

  /** Nothing if a call may run at once, and otherwise a promise that resolves when its turn has come. */
  take(): Promise<void> | undefined {
    if (this.sliceBegan === undefined) this.beginSlice();
    else if (this.waiting.length > 0 || performance.now() - this.sliceBegan > sliceMs) {
      return new Promise((resolve) => this.waiting.push(resolve));
    }
    return undefined;
  }

  private beginSlice(): void {
    this.sliceBegan = performance.now();
    setImmediate(() => {
      this.sliceBegan = undefined;
      const next = this.waiting.shift();
      if (next) this.beginSlice();
      next?.();
    });
  }
}
