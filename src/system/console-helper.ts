// The helper program that `attachToConsole` runs on Windows. Its argument is a pid, and its input is a JSON
// list of titles. It sets those titles on that process's console, and prints the pids of the console's
// processes.
import { writeSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import koffi from 'koffi';
import { messageOf } from '../base/errors';
import { isStringList } from '../base/json';

/** ConPTY passes a title on when it next draws, so one that is replaced at once never reaches the editor. */
const frameMs = 50;
const maxProcesses = 1_024;

const kernel = koffi.load('kernel32.dll');

function call(signature: string, ...args: unknown[]): number {
  const run: (...values: unknown[]) => number = kernel.func(signature);
  return run(...args);
}

async function attach(pid: number): Promise<number[]> {
  const titles: unknown = await json(process.stdin);
  if (!isStringList(titles)) throw new Error('the titles are not a list of strings');
  call('int FreeConsole()');
  if (!call('int AttachConsole(uint32_t)', pid)) {
    if (titles.length === 0) return [];
    throw new Error('it has no console that can be attached');
  }
  for (const [at, title] of titles.entries()) {
    if (at > 0) await delay(frameMs);
    if (!call('int SetConsoleTitleW(const char16_t *)', title)) throw new Error('the title was refused');
  }
  const pids = new Uint32Array(maxProcesses);
  const count = call('uint32_t GetConsoleProcessList(void *, uint32_t)', pids, pids.length);
  call('int FreeConsole()');
  return [...pids.subarray(0, count)].filter((other) => other !== process.pid);
}

attach(Number(process.argv[2])).then(
  (pids) => writeSync(1, pids.join(' ')),
  (error: unknown) => {
    writeSync(2, messageOf(error));
    process.exitCode = 1;
  },
);
