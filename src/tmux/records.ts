import { titleAsSet } from './versions';

export type Values<Field extends string> = Record<Field, string>;

export interface Layout<Field extends string> {
  /** For -F or display-message. */
  format: string;
  parse(output: string): Values<Field>[];
  /** What was printed after the last record. */
  rest(output: string): string;
}

export function randomWord(): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(6))).toString('hex');
}

/** Names and paths can hold tabs and line breaks, so fields are set apart by a word that none can guess. */
export function layoutOf<Field extends string>(fields: readonly Field[]): Layout<Field> {
  const word = randomWord().slice(0, 8);
  const [between, end] = [`<${word}>`, `</${word}>\n`];
  // How a title is stored depends on the server's version, which then comes last.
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
