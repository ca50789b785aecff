import { diffArrays } from 'diff';

export interface LineCounts {
  added: number;
  removed: number;
}

/**
 * The limit on the diff's search, which would otherwise block the editor's thread. Past it, lines that have only moved
 * are not counted as changes.
 */
const maxMovedLines = 300;

/**
 * Git's own test, a NUL in the first 8,000 bytes. UTF-16 with a byte order mark counts as text, as it does in the
 * editor.
 */
export function isBinary(bytes: Buffer): boolean {
  return !isUtf16(bytes) && bytes.subarray(0, 8_000).includes(0);
}

function isUtf16([first, second]: Buffer): boolean {
  return (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);
}

/** Lines for comparing, not for showing. As in the editor's diff, how a line ends does not count. */
export function linesIn(bytes: Buffer): string[] {
  const text = bytes.toString('latin1');
  const lines = (isUtf16(bytes) ? text.slice(2).replaceAll('\0', '') : text).split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

/** How many lines the two have in common, in any order. */
export function sharedLines(a: string[], b: string[]): number {
  const left = new Map<string, number>();
  for (const line of a) left.set(line, (left.get(line) ?? 0) + 1);
  return b.filter((line) => {
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count > 0;
  }).length;
}

export function countLines(before: string[], after: string[]): LineCounts {
  // A line that only one side has is a change for certain, and the search is much quicker without those.
  const common = (lines: string[], others: string[]): string[] => {
    const known = new Set(others);
    return lines.filter((line) => known.has(line));
  };
  const a = common(before, after);
  const b = common(after, before);
  const parts = diffArrays(a, b, { maxEditLength: maxMovedLines });
  const kept =
    parts?.reduce((sum, { added, removed, count }) => (added || removed ? sum : sum + count), 0) ??
    sharedLines(a, b);
  return { added: after.length - kept, removed: before.length - kept };
}
