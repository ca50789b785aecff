import { messageOf } from '../wire/errors';
import { isObject } from '../wire/json';

export const exitCodes = {
  ok: 0,
  failed: 1,
  usage: 2,
  noConnection: 3,
  authorisation: 4,
  interrupted: 130,
} as const;

/** An error that decides the exit status. Each bundle has its own copy, so it is known by its field. */
export class Failure extends Error {
  constructor(
    readonly exitStatus: number,
    message: string,
  ) {
    super(message);
  }

  static statusOf(error: unknown): number {
    return isObject(error) && typeof error.exitStatus === 'number' ? error.exitStatus : exitCodes.failed;
  }

  static messageOf(error: unknown): string {
    return printable(messageOf(error));
  }
}

export const usage = (message: string): Failure => new Failure(exitCodes.usage, message);

/** Text from elsewhere, with nothing left that could steer a terminal. */
export function printable(text: string): string {
  return text
    .replace(/\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g, '')
    .replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, '');
}
