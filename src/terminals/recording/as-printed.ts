import { withoutEscapes } from '../../base/text';

export interface Size {
  cols: number;
  rows: number;
}

/** A backspace, a return to the line's start, or a sequence that moves the cursor, erases text or changes screens. */
const overwrites = /\x08|\r(?![\r\n])|\x1b(\[[\d;]*[@A-HJLMPSTXa-f`]|\[[12]K|\[\?(47|104[79])[hl]|[78DEMc])/;
const unprinted = /[\0-\x08\x0b-\x1f\x7f]/g;

/**
 * Output as lines of text. What was only printed comes back as it was, with its tabs and its trailing spaces.
 * What was drawn, as a progress bar is, comes back as a person would see it last.
 */
export async function asPrinted(
  output: Uint8Array,
  size: () => Size,
): Promise<{ lines: string[]; cut: boolean }> {
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(output);
  if (overwrites.test(text)) return (await import('./render')).render(text, size());
  const lines = withoutEscapes(text).replace(unprinted, '').split('\n');
  if (lines.at(-1) === '') lines.pop();
  return { lines, cut: false };
}
