import { isWindows, windowsProgram } from './platform';
import type { Command } from './run';
import { titleSequence, writeToTty } from './tty';
import { attachToConsole } from './windows-console';

/** Sets a terminal's title from outside, with the same effect as a program in it would have. */
export interface TitleWriter {
  /** False on Windows where the native module does not load. */
  isAvailable(): Promise<boolean>;
  /** Sets each title in turn, so that the last one stays. Each must be a plain line. */
  write(terminal: { pid: number; tty?: string }, titles: string[]): Promise<boolean>;
}

const bySequence: TitleWriter = {
  isAvailable: async () => true,
  write: async ({ tty }, titles) => tty !== undefined && writeToTty(tty, titles.map(titleSequence).join('')),
};

function byConsole(dist: string): TitleWriter {
  const succeeds = (work: Promise<unknown>): Promise<boolean> =>
    work.then(
      () => true,
      () => false,
    );
  return {
    isAvailable: () => succeeds(import('koffi')),
    write: ({ pid }, titles) => succeeds(attachToConsole(dist, pid, titles)),
  };
}

/** `dist` is the folder of the bundles, which holds the helper for Windows. */
export function systemTitleWriter(dist: string): TitleWriter {
  return isWindows ? byConsole(dist) : bySequence;
}

/** A program that keeps a terminal open and does nothing, with none of the user's start-up files. */
export function idleProgram(): Command {
  return isWindows ? { command: windowsProgram('cmd'), args: ['/d', '/k'] } : { command: 'cat', args: [] };
}
