import { cleanEnvironment } from '../environment';
import { failureOf, runProgram } from '../run';

/** Runs a program that lists processes, and gives its output. It rejects if the program fails. */
export type Query = (program: string, args: string[]) => Promise<string>;

export const query: Query = async (program, args) => {
  // These make the program print dates in English and in UTC, and paths in UTF-8.
  const env = { ...cleanEnvironment(), LC_ALL: 'en_US.UTF-8', TZ: 'UTC' };
  const ran = await runProgram({ program, args, timeoutMs: 10_000 }, env);
  const failure = failureOf(ran);
  if (failure) throw new Error(`${program} failed: ${failure}`);
  return ran.stdout;
};
