// Finds the lines of a comment again after its file has changed.

export interface Anchor {
  /** From 1. */
  line: number;
  /** The lines themselves, and those just above and below them. */
  lines: string[];
  above: string[];
  below: string[];
  /** They are long enough, and the file has them only once, so they can be found with none of their neighbours. */
  isTelling: boolean;
}

const contextLines = 3;
const maxLineChars = 200;
export const maxAnchorLines = 200;
const tellingChars = 12;
/** How many lines more than there were may have taken the place of the anchor's. */
const maxGrowth = 20;

/** A line that has only been indented is still the same. */
const normalised = (line: string): string => line.replace(/^[ \t]+|[ \t]+$/g, '').slice(0, maxLineChars);

/** How many of `wanted` follow each other in the file, from `from` on in steps of `step`. */
function matching(file: string[], wanted: string[], from: number, step = 1): number {
  const differing = wanted.findIndex((text, at) => file[from + step * at] !== text);
  return differing === -1 ? wanted.length : differing;
}

function placesOf(file: string[], lines: string[]): number[] {
  return file.flatMap((_, at) => (matching(file, lines, at) === lines.length ? at : []));
}

/** The editor shows an empty line after a final line break. */
const normalisedLines = (file: string[]): string[] => [...file.map(normalised), ''];

export function anchorAt(whole: string[], line: number, endLine: number): Anchor {
  const file = normalisedLines(whole);
  const end = Math.min(endLine, line - 1 + maxAnchorLines);
  const lines = Array.from({ length: end - line + 1 }, (_, at) => file[line - 1 + at] ?? '');
  return {
    line,
    lines,
    above: file.slice(Math.max(0, line - 1 - contextLines), line - 1).reverse(),
    below: file.slice(0, -1).slice(end, end + contextLines),
    isTelling: lines.join('').length >= tellingChars && placesOf(file, lines).length === 1,
  };
}

/** Where the anchor's lines begin now. Nothing if they have changed or gone, or cannot be told from others. */
export function findAnchor(
  { line, lines, above, below, isTelling }: Anchor,
  whole: string[],
): number | undefined {
  const file = normalisedLines(whole);
  const scoreAt = (at: number, length: number): number =>
    matching(file, above, at - 1, -1) + matching(file, below, at + length);
  const found = placesOf(file, lines).map((at) => ({ line: at + 1, score: scoreAt(at, lines.length) }));
  const [best] = found.sort((a, b) => b.score - a.score || Math.abs(a.line - line) - Math.abs(b.line - line));
  if (!best || (isTelling && found.length === 1) || best.score === above.length + below.length)
    return best?.line;
  // Where its neighbours fit better around other lines, those have replaced it, and this is only a look-alike.
  const gaps = Array.from({ length: lines.length + maxGrowth }, (_, length) => length);
  const isReplaced = file.some(
    (_, at) =>
      matching(file, above, at - 1, -1) > 0 && gaps.some((length) => scoreAt(at, length) > best.score),
  );
  return best.score > 0 && !isReplaced ? best.line : undefined;
}
