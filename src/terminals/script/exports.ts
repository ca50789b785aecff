// What a command has exported, kept as changes so that they can be made again in another shell.
import { asObject } from '../../base/json';

/**
 * A change to one variable: a new `value`, or a prefix and a suffix `around` whatever value it has by then.
 * With neither, the variable is removed. `around` lets a virtual environment's addition to PATH apply in a
 * folder for which direnv sets another PATH.
 */
export interface Change {
  value?: string;
  around?: [prefix: string, suffix: string];
}

export type Exports = Record<string, Change>;

const validName = /^[A-Za-z_]\w*$/;
/**
 * Variables that are not carried over. The shell and direnv manage most of these themselves, and the termspan_
 * ones are the script's own, which `set -a` would export.
 */
const notCarried = /^(_|PWD|OLDPWD|SHLVL|LINES|COLUMNS|termspan_\w+|DIRENV_(DIFF|DIR|FILE|WATCHES))$/;

/** Reads the output of `env -0`. */
export function parseEnvironment(text: string): Map<string, string> {
  const variables = new Map<string, string>();
  for (const entry of text.split('\0')) {
    const name = entry.slice(0, Math.max(0, entry.indexOf('=')));
    if (validName.test(name) && !notCarried.test(name)) variables.set(name, entry.slice(name.length + 1));
  }
  return variables;
}

/** Adds what one command changed to the earlier changes. `before` has those applied already. */
export function withChanges(
  earlier: Exports,
  before: Map<string, string>,
  after: Map<string, string>,
): Exports {
  const changes = new Map(Object.entries(earlier));
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const old = before.get(name);
    const value = after.get(name);
    if (old === value) continue;
    const at = old && /PATH$/i.test(name) ? (value?.indexOf(old) ?? -1) : -1;
    const inner = changes.has(name) ? changes.get(name)?.around : ['', ''];
    if (old && value && at !== -1 && inner)
      changes.set(name, { around: [value.slice(0, at) + inner[0], inner[1] + value.slice(at + old.length)] });
    else changes.set(name, value === undefined ? {} : { value });
  }
  return Object.fromEntries(changes);
}

/** Reads stored exports. A name goes into a script unquoted, so only a valid one is taken. */
export function parseExports(data: unknown): Exports {
  const entries = Object.entries(asObject(data)).filter(([name]) => validName.test(name));
  return Object.fromEntries(
    entries.map(([name, stored]): [string, Change] => {
      const { value, around } = asObject(stored);
      if (Array.isArray(around)) return [name, { around: [String(around[0]), String(around[1])] }];
      return [name, typeof value === 'string' ? { value } : {}];
    }),
  );
}
