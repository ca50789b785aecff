// Finds the lines of a comment again after its file has changed.

export interface Anchor {
  /** The number of the first line, counted from 1. */
  line: number;
  /** The commented lines. `above` and `below` are their neighbours, the nearest first. */
  lines: string[];
  above: string[];
  below: string[];
  /** The lines are long enough, and occur only once in the file, so they can be recognised without their neighbours. */
  isTelling: boolean;
}

const contextLines = 3;
const maxLineChars = 200;
export const maxAnchorLines = 200;
const tellingChars = 12;
/** An edit that has replaced the anchor's lines is still noticed if it has added up to this many. */
const maxGrowth = 20;

/** A line as it is compared, so that a change of its indentation does not count. */
const normalised = (line: string): string => line.replace(/^[ \t]+|[ \t]+$/g, '').slice(0, maxLineChars);

/** How many of `wanted` follow each other in the file, from `from` on in steps of `step`. */
function matching(file: string[], wanted: string[], from: number, step = 1): number {
  const differing = wanted.findIndex((text, at) => file[from + step * at] !== text);
  return differing === -1 ? wanted.length : differing;
}

function placesOf(file: string[], lines: string[]): number[] {
  return file.flatMap((_, at) => (matching(file, lines, at) === lines.length ? at : []));
}

/** The editor shows an empty line after a final line break, so one is added here too. */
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

/** The line where the anchor begins now. Nothing if its lines have changed or gone, or cannot be told from others. */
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
  // If the anchor's neighbours fit better around other lines, then those have replaced the anchor's, and the best match
  // is only a look-alike.
  const gaps = Array.from({ length: lines.length + maxGrowth }, (_, length) => length);
  const isReplaced = file.some(
    (_, at) =>
      matching(file, above, at - 1, -1) > 0 && gaps.some((length) => scoreAt(at, length) > best.score),
  );
  return best.score > 0 && !isReplaced ? best.line : undefined;
}
