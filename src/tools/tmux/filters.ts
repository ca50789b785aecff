import * as z from 'zod';
import { compile, matchingBudget } from '../../tmux/matcher';
import { once } from '../../tmux/objects';
import type { Values } from '../../tmux/records';
import type { Command } from '../../tmux/tmux';
import type { Fields, Outcome } from '../tool';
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

/** libtmux has these for session_name, pane_width and so on. */
const shortNames = ['id', 'name', 'index', 'title', 'width', 'height'];

interface Listing<Field extends string> {
  command: Command;
  fields: readonly Field[];
  describe: (values: Values<Field>) => Fields;
  /** The field by which an object that tmux lists twice is known. */
  id: Field;
}

/** Lists objects, and keeps those that pass every filter. A field is a result's, or a variable of tmux. */
export async function listFiltered<Field extends string>(
  { tmux, setup }: TmuxContext,
  { command, fields, describe, id }: Listing<Field>,
  wanted: Record<string, string> = {},
): Promise<Outcome> {
  const conditions = Object.entries(wanted).map(([key, value]) => {
    const [, named = '', spelled = 'exact'] = /^([a-z]+(?:_[a-z]+)*)(?:__([a-z]+))?$/.exec(key) ?? [];
    const field = shortNames.includes(named) ? id.replace(/id$/, named) : named;
    const folded = spelled !== 'in' && spelled.startsWith('i');
    const operator = folded ? spelled.slice(1) : spelled;
    if (!field || (operator !== 'regex' && !comparisons.has(operator))) {
      throw new Error(
        `"${key}" is not a filter. Write a field and an operator, such as session_name__contains.`,
      );
    }
    return { field, operator, folded, value };
  });
  const listed = await tmux.list<string>(command, [...fields, ...conditions.map(({ field }) => field)]);
  let rows = listed.map((values) => ({ values, info: describe(values) }));
  const budget = matchingBudget();
  for (const { field, operator, folded, value } of conditions) {
    const fold = (text: string): string => (folded ? text.toLowerCase() : text);
    const texts = rows.map(({ values, info }) => {
      const own = Object.hasOwn(info, field) ? info[field] : undefined;
      return typeof own === 'number' || (typeof own === 'boolean' && !/^[01]$/.test(value))
        ? String(own)
        : typeof own === 'string'
          ? own
          : (values[field] ?? '');
    });
    const hits =
      operator === 'regex' &&
      (await setup.matcher.match(
        [compile(value, { regex: true, matchCase: !folded })],
        texts.map((text) => text.replaceAll('\n', ' ')),
        budget,
      ));
    rows = rows.filter((_, at) =>
      hits ? hits.has(at) : comparisons.get(operator)?.(fold(texts[at] ?? ''), fold(value)),
    );
  }
  const result = once(rows, ({ values }) => values[id]).map(({ info }) => info);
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
