// How an adapter reads its agent's past conversations. It is given text, and no means to write.
import { asString, type JsonObject, parseObject } from '../base/json';
import type { Account } from './subject';

export interface Past {
  id: unknown;
  title?: string;
  /** The user gave that title. */
  isChosen?: boolean;
  cwd?: string;
  branch?: string;
  /** Left out where its file's time tells. */
  at?: number;
}

/** The two ends of one conversation's file. Of a short file, each is the whole. */
export interface Excerpt {
  path: string;
  head: string;
  tail: string;
  /** Reads a small file that many conversations share. It is read and parsed once, and is empty if it is missing. */
  shared: <T>(path: string, parse: (text: string) => T) => Promise<T>;
}

export interface PastFiles {
  root(account: Account): string;
  /** What the names are like at each level below the root. The last is that of a conversation's file. */
  levels: RegExp[];
  /** Nothing for one that has no prompt or is not the user's own. Throws for what is not of the known format. */
  read(excerpt: Excerpt, root: string): Past | undefined | Promise<Past | undefined>;
}

/** For an agent that keeps them in a database, which only it should open. */
export interface PastCommand {
  /** The command is not run unless this exists. */
  root(account: Account): string;
  args(most: number): string[];
  parse(output: string): Past[];
}

export const anyName = /./;
export const jsonLines = /\.jsonl$/;

/** The records of the lines that match. A line that is cut, at either end, is no JSON and drops out. */
export function recordsIn(text: string, wanted: RegExp): JsonObject[] {
  const lines = text.split('\n').filter((line) => wanted.test(line));
  return lines.map((line) => parseObject(line.trim())).filter((record) => record !== undefined);
}

/** The first or last string field of this name, also in a line that is cut. */
export function fieldIn(text: string, name: string, which: 'first' | 'last' = 'first'): string | undefined {
  const start = `"${name}":"`;
  const at = which === 'first' ? text.indexOf(start) : text.lastIndexOf(start);
  const field = at === -1 ? undefined : /^"\w+":"(?:[^"\\\n]|\\.)*"/.exec(text.slice(at, at + 8_192))?.[0];
  return asString(parseObject(`{${field}}`)?.[name]) || undefined;
}

/** The first text that a person can have typed. Agents put context and their own commands in tags. */
export function firstTyped(texts: string[]): string | undefined {
  return texts.find((text) => /^\s*[^\s</[]/.test(text));
}

export function assertFormat(holds: unknown): asserts holds {
  if (!holds) throw new Error('it is damaged, or of a format that Termspan does not know');
}
