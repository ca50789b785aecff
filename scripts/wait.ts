import { setTimeout as delay } from 'node:timers/promises';

type Truthy<T> = Exclude<T, undefined | null | false | '' | 0>;

/** Polls until `probe` gives something truthy. A probe that throws is tried again; its last error is reported. */
export async function waitFor<T>(what: string, probe: () => T | Promise<T>, ms = 30_000): Promise<Truthy<T>> {
  const start = Date.now();
  for (;;) {
    let last = '';
    try {
      const value = await probe();
      if (value) return value as Truthy<T>;
    } catch (error) {
      last = `: ${String(error)}`;
    }
    const waitedMs = Date.now() - start;
    if (waitedMs > ms) throw new Error(`Waited ${ms} ms for ${what}${last}`);
    // A probe of an editor is costly, so a long wait looks less often.
    await delay(Math.min(25 + waitedMs / 5, 200));
  }
}
