// Keeps the end of a pane's output, by a number of lines or of bytes.

/** The last `maxLines` lines, or all of them if there is no limit, and how many were dropped. */
export function tailOf(
  lines: string[],
  maxLines: number | null | undefined,
): { kept: string[]; dropped: number } {
  const kept = maxLines ? lines.slice(-maxLines) : lines;
  return { kept, dropped: lines.length - kept.length };
}

/** The last whole lines that fit in `maxBytes`. If the last line alone is longer, its end is kept. */
export function lastBytesOf(lines: string[], maxBytes: number): string[] {
  // Each line is counted with a line break, which the last one does not have.
  let room = maxBytes + 1;
  const lastDropped = lines.findLastIndex((line) => {
    room -= Buffer.byteLength(line) + 1;
    return room < 0;
  });
  const from = lastDropped + 1;
  if (from < lines.length || lines.length === 0) return lines.slice(from);
  return [String(Buffer.from(lines.at(-1) ?? '').subarray(-maxBytes)).replace(/^\ufffd+/, '')];
}
