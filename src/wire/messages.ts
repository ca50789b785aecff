import { isObject, type JsonObject, parseObject } from '../base/json';
import { limits } from './limits';

export type Id = string | number;

/** A JSON-RPC request (id and method), notification (method) or response (no method). */
export interface Message {
  jsonrpc: '2.0';
  id?: Id | null;
  method?: string;
  params?: JsonObject;
  result?: unknown;
  error?: unknown;
}

export type Request = Message & { id: Id; method: string };

export const errorCodes = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  unavailable: -32000,
  unsupportedVersion: -32022,
  /** From a window to the shim only: the caller is not this window's, and nothing was run. */
  notMine: -31001,
} as const;

export function isId(value: unknown): value is Id {
  return typeof value === 'string' || Number.isSafeInteger(value);
}

export function isRequest(message: Message): message is Request {
  return message.method !== undefined && message.id != null;
}

export function failure(id: Id | null, code: number, message: string, data?: unknown): Message {
  return { jsonrpc: '2.0', id, error: { code, message, data } };
}

export function tooManyCalls(id: Id): Message {
  return failure(
    id,
    errorCodes.unavailable,
    `More than ${limits.callsInFlight} calls are running. Wait for some to end.`,
  );
}

export function tooLarge(edges: { head: string; tail: string }): Message {
  const why = `The message is larger than ${limits.messageBytes} bytes. Put large content in a file.`;
  return failure(idAtEdges(edges), errorCodes.invalidRequest, why);
}

/** The id that a `notifications/cancelled` names. */
export function cancelledId(message: Message): Id | undefined {
  const id = message.method === 'notifications/cancelled' ? message.params?.requestId : undefined;
  return isId(id) ? id : undefined;
}

/** Parses one line. If it is not a valid message, the result is the error response to send back. */
export function parseMessage(line: string): { message: Message } | { refusal: Message } {
  const value = parseObject(line);
  if (!value) return { refusal: failure(null, errorCodes.parse, 'Each line must be one JSON object.') };
  const id = isId(value.id) ? value.id : null;
  if (!isMessage(value)) {
    return { refusal: failure(id, errorCodes.invalidRequest, 'This is not a JSON-RPC 2.0 message.') };
  }
  if (isDeeperThan(value, limits.messageDepth)) {
    const why = `The message is nested more than ${limits.messageDepth} deep. Flatten it.`;
    return { refusal: failure(id, errorCodes.invalidRequest, why) };
  }
  return { message: value };
}

function isMessage(value: JsonObject): value is JsonObject & Message {
  if (value.jsonrpc !== '2.0') return false;
  if (value.method === undefined)
    return (isId(value.id) || value.id == null) && ('result' in value || 'error' in value);
  return (
    typeof value.method === 'string' &&
    (value.id === undefined || isId(value.id)) &&
    (value.params === undefined || isObject(value.params))
  );
}

export function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}

/** Finds the id of a request that is too large to parse. Clients write the id before or after the parameters. */
export function idAtEdges({ head, tail }: { head: string; tail: string }): Id | null {
  const id = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")`;
  const spelled =
    new RegExp(String.raw`^\s*\{[^{[]*?${id}`).exec(head) ??
    new RegExp(String.raw`${id}[^}\]]*\}\s*$`).exec(tail);
  const value = parseObject(`{"id":${spelled?.[1]}}`)?.id;
  return isId(value) ? value : null;
}
