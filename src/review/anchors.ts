// Finds the lines of a comment again after its file has changed.

export interface Anchor {
  /** From 1. */
  line: number;
  /** The lines themselves, and those just above and below them. */
  lines: string[];
  above: string[];
  below: string[];
}

const contextLines = 3;
const maxLineChars = 200;
export const maxAnchorLines = 200;
/** Shorter text, such as a closing brace, is not taken for the same with none of its neighbours. */
const tellingChars = 12;

/** A line that has only been indented is still the same. */
const essence = (line: string): string => line.replace(/^[ \t]+|[ \t]+$/g, '').slice(0, maxLineChars);

export function anchorAt(file: string[], line: number, endLine: number): Anchor {
  const end = Math.min(endLine, line - 1 + maxAnchorLines);
  return {
    line,
    // The editor shows an empty line after a final line break.
    lines: Array.from({ length: end - line + 1 }, (_, at) => essence(file[line - 1 + at] ?? '')),
    above: file
      .slice(Math.max(0, line - 1 - contextLines), line - 1)
      .map(essence)
      .reverse(),
    below: file.slice(end, end + contextLines).map(essence),
  };
}

/** Where the anchor's lines begin now. Nothing if they have changed or gone, or cannot be told from others. */
export function findAnchor({ line, lines, above, below }: Anchor, file: string[]): number | undefined {
  const now = [...file.map(essence), ''];
  const alike = (wanted: string[], from: number, step: number): number => {
    const differing = wanted.findIndex((text, at) => now[from + step * at] !== text);
    return differing === -1 ? wanted.length : differing;
  };
  const found: { line: number; score: number }[] = [];
  for (let at = 0; at < now.length; at++)
    if (alike(lines, at, 1) === lines.length)
      found.push({ line: at + 1, score: alike(above, at - 1, -1) + alike(below, at + lines.length, 1) });
  const [best] = found.sort((a, b) => b.score - a.score || Math.abs(a.line - line) - Math.abs(b.line - line));
  const hasNoContext = above.length + below.length === 0;
  const isTelling = found.length === 1 && lines.join('').length >= tellingChars;
  return best && (best.score > 0 || isTelling || hasNoContext) ? best.line : undefined;
}
