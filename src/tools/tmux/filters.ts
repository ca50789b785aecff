import * as z from 'zod';
import { compile, matchingBudget } from '../../tmux/matcher';
import { uniqueBy } from '../../tmux/objects';
import type { Values } from '../../tmux/records';
import type { Command } from '../../tmux/tmux';
import type { Fields, ToolOutput } from '../tool';
import type { TmuxContext } from './define';

export const filters = z
  .record(z.string(), z.string().max(1_000))
  .optional()
  .describe(
    '{"field__op": "value"}; op: [i]exact, [i]contains, [i]startswith, [i]endswith, [i]regex, in, nin',
  );

const comparisons = new Map<string, (value: string, wanted: string) => boolean>([
  ['exact', (value, wanted) => value === wanted],
  ['eq', (value, wanted) => value === wanted],
  ['contains', (value, wanted) => value.includes(wanted)],
  ['startswith', (value, wanted) => value.startsWith(wanted)],
  ['endswith', (value, wanted) => value.endsWith(wanted)],
  ['in', (value, wanted) => wanted.split(/\s*,\s*/).includes(value)],
  ['nin', (value, wanted) => !wanted.split(/\s*,\s*/).includes(value)],
]);

/** libtmux accepts these as short forms of session_name, pane_width and so on. */
const shortNames = ['id', 'name', 'index', 'title', 'width', 'height'];

interface ListQuery<Field extends string> {
  command: Command;
  fields: readonly Field[];
  describe: (values: Values<Field>) => Fields;
  /** The field that identifies an object, so that one which tmux lists twice is returned once. */
  id: Field;
}

/** A field's value as text. The result's own field is preferred to tmux's variable of the same name. */
function textToCompare(info: Fields, values: Values<string>, field: string, wanted: string): string {
  const own = Object.hasOwn(info, field) ? info[field] : undefined;
  if (typeof own === 'string') return own;
  if (typeof own === 'number') return String(own);
  // A filter may write a boolean as tmux does, with 0 or 1. It is then compared with tmux's variable.
  if (typeof own === 'boolean' && !/^[01]$/.test(wanted)) return String(own);
  return values[field] ?? '';
}

/**
 * Lists sessions, windows or panes, and keeps those that pass every filter. A filter may name a field of the
 * result, or any variable of tmux.
 */
export async function listFiltered<Field extends string>(
  { tmux, setup }: TmuxContext,
  { command, fields, describe, id }: ListQuery<Field>,
  wanted: Record<string, string> = {},
): Promise<ToolOutput> {
  const conditions = Object.entries(wanted).map(([key, value]) => {
    const [, named = '', spelled = 'exact'] = /^([a-z]+(?:_[a-z]+)*)(?:__([a-z]+))?$/.exec(key) ?? [];
    const field = shortNames.includes(named) ? id.replace(/id$/, named) : named;
    const ignoresCase = spelled !== 'in' && spelled.startsWith('i');
    const operator = ignoresCase ? spelled.slice(1) : spelled;
    if (!field || (operator !== 'regex' && !comparisons.has(operator))) {
      throw new Error(
        `"${key}" is not a filter. Write a field and an operator, such as session_name__contains.`,
      );
    }
    return { field, operator, ignoresCase, value };
  });
  const listed = await tmux.list<string>(command, [...fields, ...conditions.map(({ field }) => field)]);
  let rows = listed.map((values) => ({ values, info: describe(values) }));
  const budget = matchingBudget();
  for (const { field, operator, ignoresCase, value } of conditions) {
    const fold = (text: string): string => (ignoresCase ? text.toLowerCase() : text);
    const texts = rows.map(({ values, info }) => textToCompare(info, values, field, value));
    const hits =
      operator === 'regex' &&
      (await setup.matcher.match(
        [compile(value, { regex: true, matchCase: !ignoresCase })],
        texts.map((text) => text.replaceAll('\n', ' ')),
        budget,
      ));
    rows = rows.filter((_, at) =>
      hits ? hits.has(at) : comparisons.get(operator)?.(fold(texts[at] ?? ''), fold(value)),
    );
  }
  const result = uniqueBy(rows, ({ values }) => values[id]).map(({ info }) => info);
  // tmux gives an empty value for a variable that it does not know.
  const blank = conditions.find(
    ({ field }) =>
      listed.length > 0 && listed.every((values) => !values[field] && !(field in describe(values))),
  );
  return blank
    ? {
        result,
        note: `${blank.field} is empty everywhere, so it may be no field. Use a field of the results.`,
      }
    : result;
}
