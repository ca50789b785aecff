import { isWindows, windowsProgram } from './platform';
import type { Command } from './run';
import { titleSequence, type TitleWriter, writeToTty } from './tty';
import { consoleTitleWriter } from './windows-console';

const bySequence: TitleWriter = {
  isAvailable: async () => true,
  write: async ({ tty }, titles) => tty !== undefined && writeToTty(tty, titles.map(titleSequence).join('')),
};

/** `dist` is the folder of the bundles, which holds the helper for Windows. */
export function systemTitleWriter(dist: string): TitleWriter {
  return isWindows ? consoleTitleWriter(dist) : bySequence;
}

/** A program that keeps a terminal open and does nothing, with none of the user's start-up files. */
export function idleProgram(): Command {
  return isWindows ? { command: windowsProgram('cmd'), args: ['/d', '/k'] } : { command: 'cat', args: [] };
}
