import { messageOf } from './errors';
import { asObject, isObject } from './json';
import { printable } from './text';

export const exitCodes = {
  ok: 0,
  failed: 1,
  usage: 2,
  noConnection: 3,
  authorisation: 4,
  interrupted: 130,
} as const;

/** A JSON-RPC error, as an MCP server sent it. */
export interface ServerError {
  code: number;
  message: string;
  data?: unknown;
}

export function serverErrorIn(value: unknown): ServerError | undefined {
  const { code, message, data } = asObject(value);
  return typeof code === 'number' && typeof message === 'string' ? { code, message, data } : undefined;
}

/**
 * An error that decides a command's exit status. Each bundle has its own copy of this class, so `instanceof`
 * fails for an error from another bundle. Read such an error with the static methods.
 */
export class Failure extends Error {
  constructor(
    readonly exitStatus: number,
    message: string,
    readonly serverError?: ServerError,
  ) {
    super(message);
  }

  static statusOf(error: unknown): number {
    return isObject(error) && typeof error.exitStatus === 'number' ? error.exitStatus : exitCodes.failed;
  }

  static messageOf(error: unknown): string {
    return printable(messageOf(error));
  }

  static serverErrorOf(error: unknown): ServerError | undefined {
    return serverErrorIn(asObject(error).serverError);
  }
}

export const usage = (message: string): Failure => new Failure(exitCodes.usage, message);
