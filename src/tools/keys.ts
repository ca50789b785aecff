import { shorten } from '../base/text';

const keys = new Map([
  ['Enter', '\r'],
  ['Escape', '\x1b'],
  ['Tab', '\t'],
  ['BTab', '\x1b[Z'],
  ['Space', ' '],
  ['Backspace', '\x7f'],
  ['Delete', '\x1b[3~'],
  ['Up', '\x1b[A'],
  ['Down', '\x1b[B'],
  ['Right', '\x1b[C'],
  ['Left', '\x1b[D'],
  ['Home', '\x1b[H'],
  ['End', '\x1b[F'],
  ['PageUp', '\x1b[5~'],
  ['PageDown', '\x1b[6~'],
]);

/** Text as a terminal sends it to a program that has turned on bracketed paste. */
export function bracketedPaste(text: string): string {
  return `\x1b[200~${text}\x1b[201~`;
}

/** What a terminal sends for the key of this name. */
export function bytesOf(key: string): string {
  const bytes = /^C-[a-z\\\]]$/.test(key) ? String.fromCharCode(key.charCodeAt(2) & 0x1f) : keys.get(key);
  if (!bytes)
    throw new Error(`"${shorten(key, 40)}" is not a key. Use ${[...keys.keys()].join(', ')}, or C-a to C-z.`);
  return bytes;
}
