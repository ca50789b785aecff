import { setTimeout as delay } from 'node:timers/promises';
import type { JsonObject } from '../base/json';
import { reachWindow } from '../client/window';
import { limits } from '../wire/limits';
import { exitCodes, Failure, usage } from '../base/failure';
import type { Invocation } from './declaration';
import { callTool } from './tool-call';

const defaultSeconds = 600;
const maxSeconds = 24 * 60 * 60;
/** The longest that one call of ask_user waits. */
const callSeconds = 600;
const retryMs = 300;

/** Prints the user's answer. Ending this command, by its timeout or by Ctrl-C, takes the question back. */
export async function run({ flags, words }: Invocation): Promise<number> {
  const seconds = Number(flags.timeout ?? defaultSeconds);
  if (!(seconds > 0 && seconds <= maxSeconds)) throw usage(`--timeout takes seconds, at most ${maxSeconds}.`);
  const question = { question: words.join(' '), options: flags.options?.split(',') };
  const timeout = delay(seconds * 1000).then(() => {
    throw new Failure(exitCodes.failed, `The user did not answer within ${seconds} seconds.`);
  });
  const { answered, answer, note } = await Promise.race([ask(question, flags.window), timeout]);
  if (!answered) throw new Failure(exitCodes.failed, String(note));
  process.stdout.write(`${String(answer)}\n`);
  return exitCodes.ok;
}

async function ask(question: JsonObject, window: string | undefined): Promise<JsonObject> {
  const call = async (args: JsonObject, timeout: number): Promise<JsonObject> =>
    callTool(await reachWindow(window), 'ask_user', { ...args, timeout }, timeout * 1000);
  // The first call only gets the id, by which the question is found again after a reload.
  let result = await call(question, 0.001);
  let lostAt: number | undefined;
  while (!result.answered && !result.declined) {
    const calledAt = Date.now();
    try {
      result = await call({ id: result.id }, callSeconds);
      lostAt = undefined;
    } catch (error) {
      // A call that lasted a while had reached the window, so the time allowed for reconnecting starts again.
      if (lostAt === undefined || Date.now() - calledAt > limits.helloMs) lostAt = Date.now();
      if (Failure.statusOf(error) !== exitCodes.noConnection || Date.now() - lostAt > limits.reconnectMs)
        throw error;
      await delay(retryMs);
    }
  }
  return result;
}
