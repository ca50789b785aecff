const breaks = /\r\n|[\t\n\v\f\r\u0085\u2028\u2029]/g;
const invisible = /[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** One line that cannot steer a terminal or reorder the text around it. */
export function plainLine(text: string): string {
  return text.toWellFormed().replace(breaks, ' ').replace(invisible, '').trim();
}

/** For text that the user must judge: nothing is removed, and what would be invisible is spelled out. */
export function spelledOut(text: string): string {
  return text.replace(invisible, (char) =>
    char === '\n' ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A failure, as its caller is told of it. */
export function reasonOf(error: unknown): string {
  return shorten(error instanceof Error ? error.message : String(error), 4_000);
}

export function shorten(text: string, most: number): string {
  const chars = [...text.slice(0, 2 * most + 1)];
  return chars.length > most ? `${chars.slice(0, most - 1).join('')}…` : text;
}
