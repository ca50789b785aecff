import { join } from 'node:path';
import { cleanEnvironment } from './environment';
import { failureOf, runProgram } from './run';
import type { TitleWriter } from './tty';

/**
 * Sets these titles in turn on the console that process `pid` runs in, and lists that console's processes. This
 * is done in a helper process, because a process can be attached to only one console, and a Ctrl-C in that
 * console would end it.
 */
export async function attachToConsole(dist: string, pid: number, titles: string[]): Promise<number[]> {
  const job = {
    program: process.execPath,
    args: [join(dist, 'console-helper.js'), String(pid)],
    input: JSON.stringify(titles),
    timeoutMs: 10_000,
  };
  const ran = await runProgram(job, { ...cleanEnvironment(), ELECTRON_RUN_AS_NODE: '1' });
  const failure = failureOf(ran);
  if (failure) throw new Error(`The console of process ${pid} cannot be reached: ${failure}`);
  return ran.stdout.split(' ').filter(Boolean).map(Number);
}

export function consoleTitleWriter(dist: string): TitleWriter {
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
