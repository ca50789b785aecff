import { ProtocolError } from '@modelcontextprotocol/client';
import { isObject } from '../base/json';
import { Failure, type ServerError } from '../base/failure';
import { serverLimits } from './server-limits';

const maxMessageChars = 2_000;

/** The server's own error behind one of the SDK's, if there is one. */
export function serverErrorOf(error: unknown): ServerError | undefined {
  if (!(error instanceof ProtocolError)) return undefined;
  const isTooLarge = (JSON.stringify(error.data) ?? '').length > serverLimits.noteChars;
  return {
    code: error.code,
    message: error.message.slice(0, maxMessageChars),
    data: isTooLarge ? '[Left out, because it is larger than 1 MiB.]' : error.data,
  };
}

/** The HTTP status behind an error, if there is one. */
export function statusOf(error: unknown): number {
  // A server's own error may carry any numbers.
  if (!isObject(error) || error instanceof ProtocolError) return 0;
  const status = error.status ?? (isObject(error.data) ? error.data.status : undefined) ?? error.code;
  return typeof status === 'number' && status > 0
    ? status
    : statusOf(error.cause ?? (isObject(error.data) ? error.data.cause : undefined));
}

/** "fetch failed" says nothing without what lies under it. */
export function causeOf(error: unknown): string {
  const own = Failure.messageOf(error).slice(0, maxMessageChars);
  const inner = error instanceof Error && error.cause ? causeOf(error.cause) : '';
  return inner && !own.includes(inner) ? `${own}: ${inner}` : own;
}
