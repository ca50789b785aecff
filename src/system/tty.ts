import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { type Clock, systemClock } from '../base/clock';
import { codeOf, messageOf } from '../base/errors';
import { until } from '../base/until';
import { isMacOS, isWindows } from './platform';
import { modesOf } from './tty-state';

/** Sets a terminal's title from outside, with the same effect as a program in it would have. */
export interface TitleWriter {
  /** False on Windows where the native module does not load. */
  isAvailable(): Promise<boolean>;
  /** Sets each title in turn, so that the last one stays. Each must be a plain line. */
  write(terminal: { pid: number; tty?: string }, titles: string[]): Promise<boolean>;
}

/** The longest line that a tty takes while its program reads by lines (canonical mode). It drops the rest. */
export const maxLineBytes = isMacOS ? 1_023 : 4_095;
/** The pause before Enter. Full-screen programs treat an Enter that comes together with text as part of a paste. */
export const enterGapMs = 150;
const writeMs = 1_000;

export function hasLongLine(text: string, maxBytes = maxLineBytes): boolean {
  return !isWindows && text.split(/[\r\n]/).some((line) => Buffer.byteLength(line) > maxBytes);
}

/** Throws if the program on this tty reads by lines, and so would lose the end of a long one. */
export async function assertTakesLongLines(tty: string, place: string): Promise<void> {
  const { byLines } = await modesOf(tty).catch((error: unknown) => {
    throw new Error(
      `Nothing was sent: stty could not tell whether ${place} takes so long a line (${messageOf(error)}).`,
    );
  });
  if (!byLines) return;
  throw new Error(
    `Nothing was sent: the program in ${place} reads by lines, and would lose all past ${maxLineBytes} bytes of one. Use a file.`,
  );
}

/** The escape sequence (OSC 2) that sets a terminal's title. */
export function titleSequence(title: string): string {
  return `\x1b]2;${title}\x07`;
}

/** Prints text on a terminal, as a program in it would. False if it could not all be written. */
export async function writeToTty(tty: string, text: string): Promise<boolean> {
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, a terminal that the user has paused with Ctrl-S would hold this thread.
    const opened = openSync(tty, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    descriptor = opened;
    return await writeAll(Buffer.from(text), (bytes) => writeSync(opened, bytes));
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** A tty on macOS holds 1,024 bytes, so while a program redraws, a write can be short or fail with EAGAIN. */
export function writeAll(
  bytes: Buffer,
  write: (bytes: Buffer) => number,
  clock: Clock = systemClock,
): Promise<boolean> {
  let rest = bytes;
  const writeMore = (): boolean => {
    try {
      rest = rest.subarray(write(rest));
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
    }
    return rest.length === 0;
  };
  return until(writeMore, writeMs, 1, clock);
}
