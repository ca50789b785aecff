/**
 * Splits a command line as the C runtime of Windows does. Backslashes are special only before a quote, where an
 * odd number of them makes the quote literal.
 */
export function splitCommandLine(line: string): string[] {
  const words = line.match(/(?:\\[\\"]|"(?:\\[\\"]|[^"])*"?|[^\s"])+/g) ?? [];
  return words.map((word) =>
    word.replace(/(\\*)"/g, (_all, { length }: string) => '\\'.repeat(length >> 1) + '"'.repeat(length % 2)),
  );
}
