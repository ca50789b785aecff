import { setTimeout as delay } from 'node:timers/promises';
import type { Disposable } from './events';

/** The source of time for code that waits or measures. Tests pass a clock that does not really wait. */
export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
  /** Runs `action` later, unless the result is disposed first. It does not keep the process alive. */
  after(ms: number, action: () => void): Disposable;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms) => delay(ms),
  after(ms, action) {
    const timer = setTimeout(action, ms).unref();
    return { dispose: () => clearTimeout(timer) };
  },
};
