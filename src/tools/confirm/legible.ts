import { plainLine, shorten } from '../../base/text';
import type { Tab } from '../ports/terminals';

const maxChars = 2_000;
const maxLines = 12;
/** A dialog in a small window shows this much with no scrolling. */
const glanceChars = 400;
const glanceLines = 6;

/** What takes no room or looks like a space: controls, format characters, fillers, odd spaces, the blank Braille cell. */
const unseen = /(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
/** These are spelled out too, so that a text cannot pass one of its own for ours. */
const ownMarks = /[⟦⟧⏎↩]/g;
/** Blank space that could push what follows out of sight. */
const gap = /[\n\t ]{3,}/g;
const maxGapChars = 24;

/** Nothing in it is invisible, and no blank space pushes a part out of sight. */
export function spelledInFull(text: string): string {
  return text.replace(unseen, spell).replace(ownMarks, spell).replace(gap, closeGap);
}

/** Text that the user must judge, as a dialog can show it: nothing is invisible, and a cut or a length comes first. */
export function legible(text: string): string {
  const spelled = spelledInFull(text);
  const lines = spelled.split('\n');
  const chars = [...(lines.length > maxLines ? lines.join(' ⏎ ') : spelled)];
  const shown = chars.slice(0, maxChars).join('');
  if (chars.length > maxChars)
    return `CUT: ${chars.length - maxChars} more characters are not shown.\n\n${shown}`;
  if (chars.length <= glanceChars && lines.length <= glanceLines) return shown;
  return `This text is long. It ends at ⟦end⟧.\n\n${shown} ⟦end⟧`;
}

/** Whether `legible` keeps all of its lines, and neither cuts it nor makes the user scroll. */
export function isWholeInDialog(text: string): boolean {
  return !/^(CUT: |This text is long)/.test(legible(text));
}

/** The system's dialog on Windows replaces part of a word that is wider than its line with "…". */
export function withShortWords(text: string): string {
  return text.replace(/\S{40}(?=\S)/gu, '$&↩ ');
}

/** A name inside a question's sentence. It cannot close its own quotes, or pad the sentence. */
export function quoted(name: string, most = 100): string {
  const line = plainLine(name)
    .replace(/\p{Z}+/gu, ' ')
    .replace(unseen, '');
  return `"${shorten(line.replaceAll('"', "'"), most)}"`;
}

/** A terminal, so that the user can tell it from others. A tab's hover shows its process id. */
export function tabLabel({ name, pid, rank, namesakes }: Tab): string {
  if (namesakes === 1) return quoted(name);
  return `${quoted(name)} (number ${rank} of ${namesakes} with that name, oldest first; process ID ${pid})`;
}

function spell(char: string): string {
  const hex = (char.codePointAt(0) ?? 0).toString(16);
  return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, '0')}`;
}

function closeGap(blank: string): string {
  const breaks = blank.split('\n').length - 1;
  if (breaks > 2) return `\n⟦${breaks} line breaks⟧\n`;
  if (blank.length <= maxGapChars) return blank;
  return `${'\n'.repeat(breaks)} ⟦${blank.length - breaks} blanks⟧ `;
}
