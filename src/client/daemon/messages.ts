// The lines between a command and the daemon. Either may be of an older release, so each kind keeps its fields.
import { type ServerError, serverErrorIn } from '../../base/failure';
import { asObject, asString, isObject, isStringList, type JsonObject, parseObject } from '../../base/json';
import type { FormAnswer } from '../../wire/forms';
import type { Progress, Request } from '../requests';

/** A command sends one request, and after it only these others. */
export type ToDaemon = Request | { cancel: true } | { ask: number; answer: FormAnswer };

/** The window that a session on the editor was opened with. */
export interface EditorSession {
  window?: string;
}

/** `editor` stands beside the result, where no server can put it. Release 0.1.0 does not send it. */
export interface Answer {
  result: JsonObject;
  editor?: EditorSession | null;
}

/** The daemon ends a command with an answer or a failure. The others may come before that. */
export type FromDaemon =
  | Answer
  | { failure: string; status: number; serverError?: ServerError }
  | { progress: Progress }
  | { event: JsonObject }
  | { warning: string }
  | { authorize: string }
  | { ask: number; server: string; question: JsonObject };

/** The sender has shown the token, and is our own command, so only the shape of its message is checked. */
export function parseToDaemon(line: string): ToDaemon | undefined {
  const message = parseObject(line) ?? {};
  const { cancel, ask, answer } = message;
  if (isRequest(message)) return message;
  if (cancel === true) return { cancel };
  return typeof ask === 'number' && isObject(answer) ? { ask, answer: answer as FormAnswer } : undefined;
}

function isRequest(value: JsonObject): value is JsonObject & Request {
  return typeof value.method === 'string' && isStringList(value.words) && typeof value.timeoutMs === 'number';
}

/** Nothing for a kind that only a later release knows. */
export function parseFromDaemon(line: string): FromDaemon | undefined {
  const message = parseObject(line) ?? {};
  const { result, editor, failure, progress, event, warning, authorize, question } = message;
  if (isObject(result)) return { result, editor: editor === null ? null : editorSessionOf(editor) };
  if (typeof failure === 'string')
    return { failure, status: Number(message.status), serverError: serverErrorIn(message.serverError) };
  if (isObject(progress)) return { progress: { ...progress, progress: Number(progress.progress) } };
  if (isObject(event)) return { event };
  if (typeof warning === 'string') return { warning };
  if (typeof authorize === 'string') return { authorize };
  if (isObject(question)) return { ask: Number(message.ask), server: String(message.server), question };
  return undefined;
}

export function editorSessionOf(value: unknown): EditorSession | undefined {
  return value === undefined ? undefined : { window: asString(asObject(value).window) };
}
