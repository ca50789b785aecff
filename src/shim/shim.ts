import type { Readable, Writable } from 'node:stream';
import type { Clock } from '../base/clock';
import { messageOf } from '../base/errors';
import { listWindows } from '../wire/endpoints';
import type { Greeting } from '../wire/handshake';
import { limits } from '../wire/limits';
import { readLines, toLine } from '../wire/lines';
import { errorCodes, failure, isRequest, parseMessage } from '../wire/messages';
import { attachAgain, attachTo, findClaimant, openWindows } from '../wire/find-window';
import { Relay } from './relay';

export interface ShimOptions {
  input: Readable;
  output: Writable;
  log: (message: string) => void;
  folder: string;
  greeting: Greeting;
  /** The value of `--window`; empty for the bare flag. */
  window?: string;
  reloadMs?: number;
  clock?: Pick<Clock, 'sleep'>;
}

/** Runs until input ends, and returns the exit status. */
export async function runShim(options: ShimOptions): Promise<number> {
  const { input, output, folder, greeting, window, reloadMs, clock } = options;
  const fingerprint = (): string => {
    try {
      return String(listWindows(folder).map(({ pid }) => pid));
    } catch {
      return '';
    }
  };
  if (window === undefined) {
    await new Relay(input, output, {
      find: () => findClaimant(folder, greeting),
      fingerprint,
      reloadMs,
      clock,
    }).finished;
    return 0;
  }
  try {
    const first = await attachTo(folder, window, greeting);
    const { endpoint } = first;
    const otherPids = new Set(openWindows(folder).flatMap(({ pid }) => (pid === endpoint.pid ? [] : [pid])));
    const windows = {
      find: () => attachAgain(folder, endpoint, otherPids, greeting),
      absence: `The window ${endpoint.name} is closed. Open it again.`,
      fingerprint,
      reloadMs,
      clock,
    };
    await new Relay(input, output, windows, first).finished;
    return 0;
  } catch (error) {
    options.log(messageOf(error));
    await refuseHandshake(input, output, messageOf(error));
    return 1;
  }
}

/**
 * Answers the agent's handshake with an error. A client takes a failed `server/discover` to mean an old server,
 * and then tries `initialize`, so both requests get the reason.
 */
function refuseHandshake(input: Readable, output: Writable, reason: string): Promise<void> {
  return new Promise((resolve) => {
    setTimeout(resolve, 'isTTY' in input && input.isTTY ? 0 : limits.helloMs).unref();
    input.on('end', resolve);
    readLines(input, limits.messageBytes, {
      line(line) {
        const parsed = parseMessage(line);
        if (!('message' in parsed) || !isRequest(parsed.message)) return;
        output.write(toLine(failure(parsed.message.id, errorCodes.unavailable, reason)));
        if (parsed.message.method !== 'server/discover') resolve();
      },
    });
  });
}
