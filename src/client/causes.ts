import { ProtocolError } from '@modelcontextprotocol/client';
import { asObject, isObject } from '../base/json';
import { Failure, type ServerError } from '../base/failure';
import { serverLimits } from './server-limits';

const maxMessageChars = 2_000;

/** The server's own error behind one of the SDK's, if there is one. */
export function serverErrorOf(error: unknown): ServerError | undefined {
  if (!(error instanceof ProtocolError)) return undefined;
  const isTooLarge = (JSON.stringify(error.data) ?? '').length > serverLimits.metadataChars;
  return {
    code: error.code,
    message: error.message.slice(0, maxMessageChars),
    data: isTooLarge ? '[Left out, because it is larger than 1 MiB.]' : error.data,
  };
}

/** The HTTP status behind an error, or 0 if there is none. */
export function statusOf(error: unknown): number {
  // A server's own JSON-RPC error may carry any numbers, and they are not HTTP statuses.
  if (!isObject(error) || error instanceof ProtocolError) return 0;
  const data = asObject(error.data);
  const status = error.status ?? data.status ?? error.code;
  return typeof status === 'number' && status > 0 ? status : statusOf(error.cause ?? data.cause);
}

/** An error's message, followed by those of its causes. Node's "fetch failed" says nothing without them. */
export function causeOf(error: unknown): string {
  const own = Failure.messageOf(error).slice(0, maxMessageChars);
  const inner = error instanceof Error && error.cause ? causeOf(error.cause) : '';
  return inner && !own.includes(inner) ? `${own}: ${inner}` : own;
}
