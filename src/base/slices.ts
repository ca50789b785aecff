import { setImmediate as nextTurn } from 'node:timers/promises';

const sliceMs = 8;

/** For a long loop on the editor's thread. Awaiting the result lets other work run, once a slice of time is used up. */
export function timeSlices(): () => Promise<void> | undefined {
  let began = performance.now();
  return () => {
    if (performance.now() - began < sliceMs) return undefined;
    return nextTurn().then(() => void (began = performance.now()));
  };
}
