import { type Clock, systemClock } from './clock';

/** Polls `holds` every `stepMs` until it gives a truthy value. Resolves to false if `ms` pass first. */
export async function until(
  holds: () => unknown,
  ms: number,
  stepMs = 10,
  clock: Clock = systemClock,
): Promise<boolean> {
  const end = clock.now() + ms;
  while (!(await holds())) {
    if (clock.now() >= end) return false;
    await clock.sleep(stepMs);
  }
  return true;
}
