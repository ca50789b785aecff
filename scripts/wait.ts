import { setTimeout as delay } from 'node:timers/promises';

type Truthy<T> = Exclude<T, undefined | null | false | '' | 0>;

/** Polls until `probe` gives something truthy. A probe that throws is tried again; its last error is reported. */
export async function waitFor<T>(what: string, probe: () => T | Promise<T>, ms = 30_000): Promise<Truthy<T>> {
  const end = Date.now() + ms;
  for (;;) {
    let last = '';
    try {
      const value = await probe();
      if (value) return value as Truthy<T>;
    } catch (error) {
      last = `: ${String(error)}`;
    }
    if (Date.now() > end) throw new Error(`Waited ${ms} ms for ${what}${last}`);
    await delay(25);
  }
}
