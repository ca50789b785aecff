import { setTimeout as delay } from 'node:timers/promises';
import type { Disposable } from './events';

/** Time, as logic sees it. Tests pass one that does not wait. */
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
