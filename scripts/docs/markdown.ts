export const code = (text: string): string => `\`${text}\``;

export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

/** Joins headings, paragraphs and tables. */
export const blocks = (...parts: string[]): string => parts.filter(Boolean).join('\n\n');

/** Keeps plain text, such as a tool's description, from being read as Markdown or HTML. */
export const plain = (text: string): string => text.replace(/[\\<*`[]|\b_|_\b/g, '\\$&');
