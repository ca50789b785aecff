const breaks = /\r\n|[\t\n\v\f\r\u0085\u2028\u2029]/g;
/** Control characters, and those that change the direction of the text around them. */
const invisible = /[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;
const escapeSequence = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g;

/** One line that cannot steer a terminal or reorder the text around it. */
export function plainLine(text: string): string {
  return text.toWellFormed().replace(breaks, ' ').replace(invisible, '').trim();
}

/** Terminal output without its escape sequences. That is enough to search it, but not to show it. */
export function withoutEscapes(output: string): string {
  return output.replace(escapeSequence, '');
}

/** Text from elsewhere that is safe to print on a terminal. Its lines and tabs stay. */
export function printable(text: string): string {
  return withoutEscapes(text).replace(invisible, (char) => (char === '\n' || char === '\t' ? char : ''));
}

/**
 * Makes text safe to show when the user must judge it. Nothing is removed: an invisible character becomes
 * `\uXXXX`.
 */
export function spelledOut(text: string): string {
  return text.replace(invisible, (char) =>
    char === '\n' ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function shorten(text: string, maxChars: number): string {
  const chars = [...text.slice(0, 2 * maxChars + 1)];
  return chars.length > maxChars ? `${chars.slice(0, maxChars - 1).join('')}…` : text;
}

/** Copies a slice of a string. V8 keeps the whole original in memory for as long as a slice of it lives. */
export function copyOfSlice(slice: string): string {
  return String(Buffer.from(slice));
}

const omission = '\n\n[The middle is left out.]\n\n';

/** At most `maxBytes` of UTF-8: all of the text, or its head and its tail with a note between them. */
export function headAndTail(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const bytes = Buffer.from(text);
  const half = Math.floor((maxBytes - omission.length) / 2);
  // A cut inside a character decodes as U+FFFD.
  const head = bytes.toString('utf8', 0, half).replace(/\ufffd+$/, '');
  const tail = bytes.toString('utf8', bytes.length - half).replace(/^\ufffd+/, '');
  return head + omission + tail;
}

/** Reads a word such as "true", "off" or "1" as a boolean. The result is undefined for any other word. */
export function parseBoolean(word: string): boolean | undefined {
  if (/^(1|true|yes|on)$/i.test(word.trim())) return true;
  return /^(0|false|no|off)$/i.test(word.trim()) ? false : undefined;
}
