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
  /** When the conversation last changed. It is left out where the time of its file says the same. */
  at?: number;
}

/** The two ends of one conversation's file. For a short file, both `head` and `tail` are the whole text. */
export interface Excerpt {
  path: string;
  head: string;
  tail: string;
  /** Reads a small file that many conversations share. It is read and parsed once, and is empty if it is missing. */
  shared: <T>(path: string, parse: (text: string) => T) => Promise<T>;
}

export interface PastFiles {
  root(account: Account): string;
  /** A pattern for the names at each level below the root. The last one matches a conversation's file. */
  levels: RegExp[];
  /** Gives nothing for a conversation that has no prompt or is not the user's own. Throws for an unknown format. */
  read(excerpt: Excerpt, root: string): Past | undefined | Promise<Past | undefined>;
}

/** For an agent that keeps its conversations in a database, which only the agent itself should open. */
export interface PastCommand {
  /** The command is not run unless this path exists. */
  root(account: Account): string;
  args(max: number): string[];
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
