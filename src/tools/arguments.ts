import * as z from 'zod';
import { shorten, parseBoolean } from '../base/text';
import type { Fields, Tool } from './tool';

type Prepared<Services> = Exclude<ReturnType<Tool<Services>['prepare']>, z.ZodError>;

/** Validates arguments strictly, after correcting the mistakes that agents are known to make. */
export function prepareCall<Services>(tool: Tool<Services>, given: unknown): Prepared<Services> {
  const args: Fields = isContainer(given) ? { ...given } : {};
  // Gemini CLI 0.72.0 adds this argument to every tool's schema, and passes it on to the server.
  delete args.wait_for_previous;
  let prepared = tool.prepare(args);
  // An object sent as a string may hold nulls of its own, hence a second round.
  for (let round = 0; round < 2 && prepared instanceof z.ZodError; round++) {
    const corrected = prepared.issues.map((issue) => coerce(args, issue));
    if (!corrected.includes(true)) break;
    prepared = tool.prepare(args);
  }
  if (!(prepared instanceof z.ZodError)) return prepared;
  const problems = prepared.issues.slice(0, 5).map((issue) => shorten(explain(issue, tool), 600));
  throw new Error(`Invalid arguments for ${tool.name}: ${problems.join('; ')}.`);
}

/** Corrects, in place, the argument that `issue` is about. Returns whether it changed anything. */
function coerce(args: Fields, issue: z.core.$ZodIssue): boolean {
  const { path } = issue;
  const key = String(path.at(-1));
  const holder = path
    .slice(0, -1)
    .reduce<unknown>((at, step) => (isContainer(at) ? at[String(step)] : at), args);
  if (!isContainer(holder) || path.length === 0) return false;
  const value = holder[key];
  const expected = issue.code === 'invalid_type' ? issue.expected : undefined;
  // Agents send these for an argument that they mean to leave out.
  if (value === null || (value === '' && expected === 'record')) {
    delete holder[key];
    return true;
  }
  // A number is accepted for a string only if it is an integer, since any other may not convert back to what
  // was typed.
  const converted =
    typeof value === 'number' && expected === 'string' && Number.isSafeInteger(value)
      ? String(value)
      : parseAs(value, expected);
  if (converted !== undefined) holder[key] = converted;
  return converted !== undefined;
}

/**
 * Parses a string as the number, boolean, object or array that the schema expects. Returns undefined if it is
 * none of those.
 */
function parseAs(value: unknown, expected: string | undefined): unknown {
  if (typeof value !== 'string') return undefined;
  if (expected === 'boolean') return parseBoolean(value);
  const isNumber = expected === 'number' || expected === 'int';
  if (!(isNumber ? /^\s*-?\d/ : /^\s*[[{]/).test(value)) return undefined;
  try {
    return JSON.parse(value);
  } catch {
    return undefined;
  }
}

function explain<Services>(issue: z.core.$ZodIssue, tool: Tool<Services>): string {
  const at = issue.path.join('.');
  if (issue.code !== 'unrecognized_keys') return `${at}: ${issue.message.replace('Invalid input: ', '')}`;
  const unknown = `unknown argument ${issue.keys.map((key) => `"${shorten(key, 40)}"`).join(', ')}`;
  if (at || !(tool.input instanceof z.ZodObject)) return `${at}: ${unknown}`;
  return `${unknown} (it takes ${Object.keys(tool.input.shape).join(', ') || 'none'})`;
}

function isContainer(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}
