import { setTimeout as delay } from 'node:timers/promises';

/** Polls for what has no event. False if `ms` pass first. */
export async function until(holds: () => unknown, ms: number, stepMs = 10): Promise<boolean> {
  const end = Date.now() + ms;
  while (!(await holds())) {
    if (Date.now() >= end) return false;
    await delay(stepMs);
  }
  return true;
}
