import { setImmediate as nextTurn } from 'node:timers/promises';

const sliceMs = 8;

/**
 * Keeps a long loop from blocking the extension host. Await the returned function in each round: it yields to
 * the event loop whenever the loop has used up a slice of time.
 */
export function timeSlices(): () => Promise<void> | undefined {
  let began = performance.now();
  return () => {
    if (performance.now() - began < sliceMs) return undefined;
    return nextTurn().then(() => {
      began = performance.now();
    });
  };
}
