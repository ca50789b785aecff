/** Splits as the C runtime does: backslashes are special only before a quote, where an odd one makes it literal. */
export function splitCommandLine(line: string): string[] {
  const words = line.match(/(?:\\[\\"]|"(?:\\[\\"]|[^"])*"?|[^\s"])+/g) ?? [];
  return words.map((word) =>
    word.replace(/(\\*)"/g, (_all, { length }: string) => '\\'.repeat(length >> 1) + '"'.repeat(length % 2)),
  );
}
