import { setTimeout as delay } from 'node:timers/promises';

/** Time, as logic sees it. Tests pass one that does not wait. */
export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export const systemClock: Clock = { now: () => Date.now(), sleep: (ms) => delay(ms) };
