import { withoutEscapes } from '../../base/text';
import type { Execution, Recording } from './recording';

/** How far a check reaches back into old output. A match may begin there, and may have escape sequences inside it. */
const overlapBytes = 32 * 1024;

/**
 * Returns a function that tells whether `text` has appeared from position `from` on. Each call reads little
 * more than the output that is new since the last.
 */
export function textSearch(
  recording: Recording,
  text: string,
  from = 0,
  ignored: Execution[] = [],
): () => boolean {
  let seen: number | undefined;
  return () => {
    const now = recording.position;
    if (now === seen) return false;
    const start = Math.max(from, (seen ?? 0) - overlapBytes);
    seen = now;
    return recording.executions.some((one) => {
      if (one.last < start || ignored.includes(one)) return false;
      const output = String(recording.outputOf(one, start).bytes);
      // The start of this piece may fall inside an escape sequence, whose rest would look like text.
      const isCut = start > Math.max(from, one.chunks[0]?.at ?? 0);
      const whole = isCut ? output.replace(/^[^\x1b\n]{0,4096}/, '') : output;
      return withoutEscapes(whole).replaceAll('\r\n', '\n').includes(text);
    });
  };
}
