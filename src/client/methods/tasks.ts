// Tasks are part of protocol 2025-11-25. In 2026-07-28 they are an extension, with other methods.
import { setTimeout as delay } from 'node:timers/promises';
import { ProtocolError, type Tool } from '@modelcontextprotocol/client';
import { TASKS_EXTENSION_ID } from '@modelcontextprotocol/client/ext/tasks';
import { exitCodes, Failure, usage } from '../../base/failure';
import { asObject, isObject, type JsonObject } from '../../base/json';
import { modernVersion } from '../../wire/protocol';
import { serverErrorOf } from '../causes';
import { serverLimits } from '../server-limits';
import type { Session } from '../session/session';
import { argumentsOf } from '../values';
import { type Job, send } from './job';

type InputRequests = Record<string, { method: string; params?: JsonObject }>;

export function offersTasks({ client, modern }: Session, tool: Tool | undefined): boolean {
  const capabilities = client.getServerCapabilities();
  if (modern) return capabilities?.extensions?.[TASKS_EXTENSION_ID] !== undefined;
  return (tool?.execution?.taskSupport ?? 'forbidden') !== 'forbidden';
}

export const taskResult = (job: Job): Promise<JsonObject> => resultOf(job, job.words[0] ?? '');

/** Waits for the task that this command has made. The user has not seen its id, so it ends with the command. */
export async function resultOfOwnTask(job: Job, created: JsonObject): Promise<JsonObject> {
  const taskId = String(asObject(created.task).taskId);
  const cancel = (): void => {
    const options = { timeout: serverLimits.stuckMs, cacheMode: 'refresh' } as const;
    send({ ...job, options }, 'tasks/cancel', { taskId }).catch(() => undefined);
  };
  job.channel.signal.addEventListener('abort', cancel);
  try {
    return await resultOf(job, taskId);
  } finally {
    job.channel.signal.removeEventListener('abort', cancel);
  }
}

/** The command's timeout ends the polling, by its signal. A new status message counts as progress. */
async function resultOf(job: Job, taskId: string): Promise<JsonObject> {
  const { on, channel, options } = job;
  if (!on.modern) return send(job, 'tasks/result', { taskId });
  const { least, usual, most } = serverLimits.pollMs;
  const answered = new Set<string>();
  let message: string | undefined;
  for (let steps = 0; ;) {
    const task = await on.tasks.get(taskId, options);
    if (task.status === 'completed') return task.result;
    if (task.status === 'cancelled') throw new Failure(exitCodes.failed, 'The task was cancelled.');
    if (task.status === 'failed') {
      const error = serverErrorOf(new ProtocolError(task.error.code, task.error.message, task.error.data));
      throw new Failure(exitCodes.failed, `The task has failed: ${error?.message}`, error);
    }
    if (task.statusMessage !== message) channel.progress({ progress: ++steps, message: task.statusMessage });
    message = task.statusMessage;
    if (task.status === 'input_required') await answerRequests(job, taskId, task.inputRequests, answered);
    await delay(Math.min(Math.max(task.pollIntervalMs ?? usual, least), most), undefined, options);
  }
}

/** A server may go on listing a request for a while after its answer, so `answered` keeps their keys. */
async function answerRequests(
  { on, channel, options }: Job,
  taskId: string,
  requests: InputRequests,
  answered: Set<string>,
): Promise<void> {
  for (const [key, { method, params = {} }] of Object.entries(requests)) {
    if (answered.has(key)) continue;
    if (method !== 'elicitation/create' && method !== 'roots/list')
      throw new Failure(
        exitCodes.failed,
        `The task ${taskId} waits for ${method}, which Termspan does not offer. Answer it with "termspan tasks/update".`,
      );
    const answer = method === 'roots/list' ? on.listRoots() : await channel.ask(on.spec.name, params);
    await on.tasks.update(taskId, { [key]: answer }, options);
    answered.add(key);
  }
}

/** Sends the answers that are given, and with none asks the user. */
export async function updateTask(job: Job): Promise<JsonObject> {
  const { on, options } = job;
  const [taskId = '', ...words] = job.words;
  if (!on.modern)
    throw usage(
      `tasks/update needs protocol ${modernVersion}. This server asks its questions during tasks/result.`,
    );
  const given = Object.entries({ ...job.input, ...argumentsOf(words) });
  const task = await on.tasks.get(taskId, options);
  if (task.status !== 'input_required')
    throw new Failure(exitCodes.failed, `The task waits for no input: it is ${task.status}.`);
  const answers: Record<string, JsonObject> = {};
  for (const [key, answer] of given) {
    // A server passes over an answer with another key in silence.
    if (!Object.hasOwn(task.inputRequests, key))
      throw usage(
        `The task has not asked "${key}". It waits for ${Object.keys(task.inputRequests).join(', ')}.`,
      );
    if (!isObject(answer)) throw usage(`An answer is a JSON object, such as ${key}:='{"action":"decline"}'.`);
    answers[key] = answer;
  }
  const answered = new Set(Object.keys(answers));
  if (answered.size > 0) await send(job, 'tasks/update', { taskId, inputResponses: answers });
  else await answerRequests(job, taskId, task.inputRequests, answered);
  return { taskId, answered: [...answered] };
}

export async function listTasks(job: Job): Promise<JsonObject> {
  if (job.on.modern)
    throw usage(
      `tasks/list is not in protocol ${modernVersion}, which this server speaks. Use tasks/get with a task's id.`,
    );
  const tasks: unknown[] = [];
  const seen = new Set<unknown>();
  for (let cursor: unknown; !seen.has(cursor);) {
    seen.add(cursor);
    const page = await send(job, 'tasks/list', { cursor });
    tasks.push(...[page.tasks ?? []].flat());
    cursor = page.nextCursor ?? undefined;
  }
  return { tasks };
}
