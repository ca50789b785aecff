import { withoutEscapes } from '../../base/text';
import type { TtySize } from '../../system/tty-state';

/** A backspace, a return to the line's start, or a sequence that moves the cursor, erases text or changes screens. */
const overwrites = /\x08|\r(?![\r\n])|\x1b(\[[\d;]*[@A-HJLMPSTXa-f`]|\[[12]K|\[\?(47|104[79])[hl]|[78DEMc])/;
const unprinted = /[\0-\x08\x0b-\x1f\x7f]/g;

/**
 * Turns raw output into lines of text. Plain output comes back as it was printed, with its tabs and trailing
 * spaces. Output that overwrites itself, as a progress bar does, is rendered and comes back in its last state.
 */
export async function asPrinted(
  output: Uint8Array,
  size: () => TtySize,
): Promise<{ lines: string[]; cut: boolean }> {
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(output);
  if (overwrites.test(text)) return (await import('./render')).render(text, size());
  const lines = withoutEscapes(text).replace(unprinted, '').split('\n');
  if (lines.at(-1) === '') lines.pop();
  return { lines, cut: false };
}
