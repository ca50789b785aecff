import { randomBytes } from 'node:crypto';
import { titleAsSet } from './versions';

export type Values<Field extends string> = Record<Field, string>;

/** A tmux format that prints one record of variables for each object, and the parser for its output. */
export interface RecordFormat<Field extends string> {
  /** For -F or display-message. */
  format: string;
  parse(output: string): Values<Field>[];
  /** What was printed after the last record. */
  rest(output: string): string;
}

export function randomWord(): string {
  return randomBytes(6).toString('hex');
}

/** Names and paths can hold tabs and line breaks, so fields are separated by a random word. */
export function recordFormatOf<Field extends string>(fields: readonly Field[]): RecordFormat<Field> {
  const word = randomWord().slice(0, 8);
  const between = `<${word}>`;
  const end = `</${word}>\n`;
  // How tmux stores a title depends on the server's version, so the version is asked for as an extra last
  // field.
  const asked = fields.some((field) => field === 'pane_title') ? [...fields, 'version'] : fields;
  return {
    format: `${asked.map((field) => `${between}#{${field}}`).join('')}${end.trimEnd()}`,
    parse: (output) =>
      output
        .split(end)
        .slice(0, -1)
        .map((record) => {
          const parts = record.split(between);
          const values = {} as Values<Field>;
          fields.forEach((field, at) => {
            const value = parts[at + 1] ?? '';
            values[field] = field === 'pane_title' ? titleAsSet(value, parts.at(-1) ?? '') : value;
          });
          return values;
        }),
    rest: (output) => output.slice(output.lastIndexOf(end) + end.length),
  };
}
