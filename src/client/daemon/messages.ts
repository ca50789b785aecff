// The messages between a command and the daemon. Either side may be of an older release, so no message may change
// its fields.
import { type ServerError, serverErrorIn } from '../../base/failure';
import { asObject, asString, isObject, isStringList, type JsonObject, parseObject } from '../../base/json';
import type { FormAnswer } from '../../wire/forms';
import type { Progress, CommandRequest } from '../requests';

/** A command sends one request. After that it sends only a cancellation, or answers to questions. */
export type ToDaemon = CommandRequest | { cancel: true } | { ask: number; answer: FormAnswer };

/** The window that a session on the editor was opened with. */
export interface EditorSession {
  window?: string;
}

/** `editor` is outside the result, so that no server can forge it. Termspan 0.1.0 does not send it. */
export interface Answer {
  result: JsonObject;
  editor?: EditorSession | null;
}

/** The daemon ends a command with an answer or a failure. The other messages may come before that. */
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

function isRequest(value: JsonObject): value is JsonObject & CommandRequest {
  return typeof value.method === 'string' && isStringList(value.words) && typeof value.timeoutMs === 'number';
}

/** Returns undefined for a kind of message that only a later release knows. */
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
