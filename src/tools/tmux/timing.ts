import type { TmuxContext } from './define';

/** Starts the clock of a wait. Its length is `wanted` seconds, or the configured maximum if that is less. */
export function startWait(
  wanted: number,
  { setup, waitsUpTo }: TmuxContext,
): { seconds: number; leftMs: () => number; elapsed: () => number } {
  const seconds = Math.min(wanted, setup.waitMaxSeconds);
  waitsUpTo(seconds);
  const elapsed = stopwatch();
  return { seconds, elapsed, leftMs: () => (seconds - elapsed()) * 1000 };
}

/** Returns a function that gives the seconds since this call. */
export function stopwatch(): () => number {
  const began = performance.now();
  return () => Math.round(performance.now() - began) / 1000;
}
