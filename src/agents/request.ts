// What an agent asks of the user, whole, and what the user answers.
import { asObject, asObjects, asString, isStringList, type JsonObject } from '../base/json';
import { withoutMarkdown } from '../base/prose';
import { pathFrom } from '../system/paths';

export interface Question {
  text: string;
  options: { label: string; description?: string }[];
  /** Several options may be chosen. */
  isMultiple?: boolean;
  /** The user may answer in their own words. */
  takesText?: boolean;
}

export interface Replacement {
  from: string;
  to: string;
  isEverywhere?: boolean;
}

export type Request =
  /** `text` is the command, or the tool's arguments. */
  | { kind: 'call'; tool: string; text: string }
  | { kind: 'edit'; path: string; replacements: Replacement[] }
  | { kind: 'write'; path: string; text: string }
  /** `text` is a unified diff. */
  | { kind: 'patch'; path: string; text: string }
  | { kind: 'plan'; text: string }
  | { kind: 'questions'; questions: Question[] };

export type Reply =
  | { is: 'allow' }
  | { is: 'deny'; reason?: string }
  /** For each question, the chosen labels or the user's own words. */
  | { is: 'answers'; answers: string[][] };

/** A command's description and timeout change nothing about what runs, and the command itself is shown first. */
const omittedArguments = ['command', 'description', 'timeout'];

/** A tool's call with every argument that matters. A command comes first, as it is. */
export function callOf(tool: string, input: JsonObject): Request {
  const command = asString(input.command);
  const others = Object.entries(input)
    .filter(([key]) => command === undefined || !omittedArguments.includes(key))
    .map(([key, value]) => `${key}: ${asString(value) ?? JSON.stringify(value)}`);
  return { kind: 'call', tool, text: [command, others.join('\n')].filter(Boolean).join('\n\n') };
}

export function optionsIn(value: unknown): Question['options'] {
  return asObjects(value).map(({ label, description }) => ({
    label: String(label),
    description: asString(description),
  }));
}

/** The text that a row shows for a request. A path inside `cwd`, the agent's folder, is shown relative to it. */
export function lineFor(request: Request, cwd?: string): string {
  switch (request.kind) {
    case 'call':
      return `Asks to use ${request.tool}${request.text && `: ${request.text}`}`;
    case 'plan':
      return `Asks you to approve its plan: ${withoutMarkdown(request.text)}`;
    case 'questions':
      return `Asks: ${request.questions.map(({ text }) => text).join(' ')}`;
    case 'write':
      return `Asks to write ${pathFrom(cwd, request.path)}`;
    default:
      return `Asks to edit ${pathFrom(cwd, request.path)}`;
  }
}

/** Whether this is an answer that the request takes. */
export function fits(request: Request, reply: Reply): boolean {
  if (reply.is === 'deny') return true;
  if (request.kind !== 'questions') return reply.is === 'allow';
  if (reply.is !== 'answers' || reply.answers.length !== request.questions.length) return false;
  return request.questions.every(({ options, isMultiple, takesText }, at) => {
    const chosen = reply.answers[at] ?? [];
    const isOffered = takesText || chosen.every((one) => options.some(({ label }) => label === one));
    return isOffered && (isMultiple ? chosen.length > 0 : chosen.length === 1);
  });
}

/** Nothing for a kind that only a later release knows. */
export function parseRequest(value: unknown): Request | undefined {
  const data = asObject(value);
  const text = String(data.text);
  const path = String(data.path);
  switch (data.kind) {
    case 'call':
      return { kind: data.kind, tool: String(data.tool), text };
    case 'write':
    case 'patch':
      return { kind: data.kind, path, text };
    case 'plan':
      return { kind: data.kind, text };
    case 'edit':
      return { kind: data.kind, path, replacements: asObjects(data.replacements).map(parseReplacement) };
    case 'questions':
      return { kind: data.kind, questions: asObjects(data.questions).map(parseQuestion) };
    default:
      return undefined;
  }
}

export function parseReply(value: unknown): Reply | undefined {
  const { is, reason, answers } = asObject(value);
  if (is === 'allow') return { is };
  if (is === 'deny') return { is, reason: asString(reason) };
  return is === 'answers' && Array.isArray(answers) && answers.every(isStringList)
    ? { is, answers }
    : undefined;
}

function parseReplacement({ from, to, isEverywhere }: JsonObject): Replacement {
  return { from: String(from), to: String(to), isEverywhere: isEverywhere === true };
}

function parseQuestion({ text, options, isMultiple, takesText }: JsonObject): Question {
  return {
    text: String(text),
    options: optionsIn(options),
    isMultiple: isMultiple === true,
    takesText: takesText === true,
  };
}
