// Makes an agent's text safe to show in a question, so that the text can hide nothing from the user.
import { plainLine, shorten } from '../../base/text';
import type { Tab } from '../ports/terminals';

const maxChars = 2_000;
const maxLines = 12;
/** A dialog in a small window shows this much with no scrolling. */
const glanceChars = 400;
const glanceLines = 6;

/**
 * Characters that take no room or look like a space: controls, format characters, fillers, unusual spaces and
 * the blank Braille cell.
 */
const unseen = /(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
/** The marks that this file inserts. They are escaped in the text too, so that the text cannot forge one. */
const ownMarks = /[⟦⟧⏎↩]/g;
/** Blank space that could push what follows out of sight. */
const gap = /[\n\t ]{3,}/g;
const maxGapChars = 24;

/**
 * Escapes every invisible character, and shortens blank space that could push part of the text out of sight.
 */
export function spelledInFull(text: string): string {
  return text.replace(unseen, spell).replace(ownMarks, spell).replace(gap, closeGap);
}

/**
 * Formats text that the user must judge in a dialog. Nothing in the result is invisible, and if the text is
 * cut or long, the first line says so.
 */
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

/**
 * Whether `legible` shows the text with all its lines, without cutting it and without making the user scroll.
 */
export function isWholeInDialog(text: string): boolean {
  return !/^(CUT: |This text is long)/.test(legible(text));
}

/**
 * Breaks up long words. The native dialog on Windows replaces part of a word that is wider than its line with
 * "…".
 */
export function withShortWords(text: string): string {
  return text.replace(/\S{40}(?=\S)/gu, '$&↩ ');
}

/**
 * Quotes a name for use in a question's sentence. The name cannot close its own quotes, or pad the sentence.
 */
export function quoted(name: string, maxChars = 100): string {
  const line = plainLine(name)
    .replace(/\p{Z}+/gu, ' ')
    .replace(unseen, '');
  return `"${shorten(line.replaceAll('"', "'"), maxChars)}"`;
}

/**
 * Names a terminal so that the user can tell it from others. The process id helps because a tab's hover shows
 * it.
 */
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
