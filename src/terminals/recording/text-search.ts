import { withoutEscapes } from '../../base/text';
import type { Execution, Recording } from './recording';

/** Text that is sought may begin this far before what is new, with the escapes that lie inside it. */
const overlapBytes = 32 * 1024;

/** Gives a check for `text` in what came from position `from` on. Each check reads little more than what is new. */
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
      // Our own cut may fall inside an escape, whose rest would pass for text.
      const isCut = start > Math.max(from, one.chunks[0]?.at ?? 0);
      const whole = isCut ? output.replace(/^[^\x1b\n]{0,4096}/, '') : output;
      return withoutEscapes(whole).replaceAll('\r\n', '\n').includes(text);
    });
  };
}
