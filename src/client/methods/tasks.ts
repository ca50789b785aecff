import { setTimeout as delay } from 'node:timers/promises';
import { isObject, type JsonObject } from '../../base/json';
import { modernVersion } from '../../wire/protocol';
import { exitCodes, Failure, usage } from '../../base/failure';
import { type Job, send } from './job';

export async function taskResult(job: Job): Promise<JsonObject> {
  const [taskId] = job.words;
  if (!job.on.modern) return send(job, 'tasks/result', { taskId });
  // The newer era has the result in the task itself. The command's timeout ends the polling, by its signal.
  for (; ; await delay(500, undefined, job.options)) {
    const task = await send(job, 'tasks/get', { taskId });
    if (isObject(task.result)) return task.result;
    if (task.status !== 'working')
      throw new Failure(
        exitCodes.failed,
        `The task is ${String(task.status)}. ${JSON.stringify(task.error) ?? ''}`,
      );
  }
}

export async function listTasks(job: Job): Promise<JsonObject> {
  if (job.on.modern)
    throw usage(
      `tasks/list is not in protocol ${modernVersion}, which this server speaks. Use tasks/get with a task's id.`,
    );
  const [tasks, seen]: [unknown[], Set<unknown>] = [[], new Set()];
  for (let cursor: unknown; !seen.has(cursor);) {
    seen.add(cursor);
    const page = await send(job, 'tasks/list', { cursor });
    tasks.push(...[page.tasks ?? []].flat());
    cursor = page.nextCursor ?? undefined;
  }
  return { tasks };
}
