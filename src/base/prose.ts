// Shapes an agent's words for places that show one plain line at a time.
import { plainLine, shorten } from './text';

/** Agents answer in Markdown, whose marks are only noise in a row or a notification. */
export function withoutMarkdown(text: string): string {
  return text
    .replace(/^ {0,3}(```|~~~).*$|^ {0,3}(#{1,6} +|> ?)|^ {0,3}[-*_]{3,} *$/gm, '')
    .replace(/!?\[([^[\]\n]*)\]\([^()\s]*\)/g, '$1')
    .replace(/(?<![\w*])\*\*(?=[^\s*/])([^*\n]+)\*\*|`([^`\n]+)`/g, '$1$2');
}

/** At most `maxLines` lines of `width` characters, broken at spaces where there are any. A cut ends in "…". */
export function wrapped(text: string, width: number, maxLines: number): string[] {
  const lines: string[] = [];
  let rest = [...plainLine(text).replace(/ +/g, ' ')];
  while (rest.length > width && lines.length < maxLines - 1) {
    const space = rest.lastIndexOf(' ', width);
    const end = space > width / 3 ? space : width;
    lines.push(rest.slice(0, end).join(''));
    rest = rest.slice(rest[end] === ' ' ? end + 1 : end);
  }
  // The last line is left longer, for a wide view. The editor cuts it to fit.
  return rest.length > 0 ? [...lines, shorten(rest.join(''), 5 * width)] : lines;
}

/** As in "1 agent" and "2 agents". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** As in "a, b and 3 more". */
export function listed(names: string[], maxNames: number): string {
  const more = names.length > maxNames ? ` and ${names.length - maxNames} more` : '';
  return names.slice(0, maxNames).map(plainLine).join(', ') + more;
}

/** A Markdown code block. Its fence is longer than any run of backticks in the text, so the text cannot end it. */
export function fenced(whole: string): string {
  const text = whole.replace(/\n+$/, '');
  const longest = (text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
