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

/**
 * Waits for the task that this command has made. The user has not seen the task's id, so cancelling the command
 * cancels the task.
 */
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

/**
 * Waits for a task's result. The command's timeout ends the polling through its signal, and a new status
 * message counts as progress.
 */
async function resultOf(job: Job, taskId: string): Promise<JsonObject> {
  const { session, channel, options } = job;
  if (!session.modern) return send(job, 'tasks/result', { taskId });
  const { min, usual, max } = serverLimits.pollMs;
  const answered = new Set<string>();
  let message: string | undefined;
  let steps = 0;
  for (;;) {
    const task = await session.tasks.get(taskId, options);
    if (task.status === 'completed') return task.result;
    if (task.status === 'cancelled') throw new Failure(exitCodes.failed, 'The task was cancelled.');
    if (task.status === 'failed') {
      const error = serverErrorOf(new ProtocolError(task.error.code, task.error.message, task.error.data));
      throw new Failure(exitCodes.failed, `The task has failed: ${error?.message}`, error);
    }
    if (task.statusMessage !== message) {
      steps++;
      channel.progress({ progress: steps, message: task.statusMessage });
    }
    message = task.statusMessage;
    if (task.status === 'input_required') await answerRequests(job, taskId, task.inputRequests, answered);
    await delay(Math.min(Math.max(task.pollIntervalMs ?? usual, min), max), undefined, options);
  }
}

/** A server may go on listing a request for a while after its answer, so `answered` keeps their keys. */
async function answerRequests(
  { session, channel, options }: Job,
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
    const answer =
      method === 'roots/list' ? session.listRoots() : await channel.ask(session.spec.name, params);
    await session.tasks.update(taskId, { [key]: answer }, options);
    answered.add(key);
  }
}

/** Sends the answers that the command line gives. If it gives none, the user is asked. */
export async function updateTask(job: Job): Promise<JsonObject> {
  const { session, options } = job;
  const [taskId = '', ...words] = job.words;
  if (!session.modern)
    throw usage(
      `tasks/update needs protocol ${modernVersion}. This server asks its questions during tasks/result.`,
    );
  const given = Object.entries({ ...job.input, ...argumentsOf(words) });
  const task = await session.tasks.get(taskId, options);
  if (task.status !== 'input_required')
    throw new Failure(exitCodes.failed, `The task waits for no input: it is ${task.status}.`);
  const answers: Record<string, JsonObject> = {};
  for (const [key, answer] of given) {
    // A server silently ignores an answer with an unknown key.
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
  if (job.session.modern)
    throw usage(
      `tasks/list is not in protocol ${modernVersion}, which this server speaks. Use tasks/get with a task's id.`,
    );
  const tasks: unknown[] = [];
  const seen = new Set<unknown>();
  let cursor: unknown;
  // The last page has no cursor, as the first request had none. A cursor that repeats ends the loop too.
  while (!seen.has(cursor)) {
    seen.add(cursor);
    const page = await send(job, 'tasks/list', { cursor });
    tasks.push(...[page.tasks ?? []].flat());
    cursor = page.nextCursor ?? undefined;
  }
  return { tasks };
}
