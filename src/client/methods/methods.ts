import { LOG_LEVEL_META_KEY, ProtocolError, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../base/json';

import { type Channel, type Progress, type Request, startAfresh } from '../requests';
import { argumentsOf } from '../values';
import { exitCodes, Failure, usage } from '../../base/failure';
import { causeOf, serverErrorOf, statusOf } from '../causes';
import { timedOut } from '../deadline';
import { refusalIn } from '../session/gate';
import { type Job, send } from './job';
import type { Session } from '../session/session';
import { stream, subscribe } from './streams';
import { listTasks, taskResult, updateTask } from './tasks';
import { callTool } from './tools';

const levels = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const;
const allText = { additionalProperties: { type: 'string' } };

const methods: Record<string, ((job: Job) => Promise<JsonObject>) | undefined> = {
  async ping(job) {
    const began = performance.now();
    // The newer era has no ping, and its lightest request stands in for one.
    await (job.on.modern ? send(job, 'server/discover', {}) : job.on.client.ping(job.options));
    return { name: job.on.spec.name, milliseconds: Math.round(10 * (performance.now() - began)) / 10 };
  },
  'tools/list': ({ on, options, extra }) => on.client.listTools(extra, options),
  'tools/call': callTool,
  'resources/list': ({ on, options, extra }) => on.client.listResources(extra, options),
  'resources/templates/list': ({ on, options, extra }) => on.client.listResourceTemplates(extra, options),
  'resources/read': ({ on, words: [uri = ''], options, extra }) =>
    on.client.readResource({ uri, ...extra }, options),
  'resources/subscribe': subscribe,
  'prompts/list': ({ on, options, extra }) => on.client.listPrompts(extra, options),
  'prompts/get'({ on, words: [name = '', ...words], input, options, extra }) {
    const given = Object.entries({ ...input, ...argumentsOf(words, allText) });
    const texts = given.map(([key, value]): [string, string] => [
      key,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    return on.client.getPrompt({ name, arguments: Object.fromEntries(texts), ...extra }, options);
  },
  'completion/complete'(job) {
    const [target = '', ...words] = job.words;
    const [[name, value] = [], ...known] = Object.entries(argumentsOf(words, allText));
    const ref = target.includes('://')
      ? { type: 'ref/resource', uri: target }
      : { type: 'ref/prompt', name: target };
    return send(job, 'completion/complete', {
      ref,
      argument: { name, value },
      context: { arguments: Object.fromEntries(known) },
    });
  },
  async 'logging/setLevel'({ on, words, options }) {
    const level = levels.find((known) => known === words[0]);
    if (!level) throw usage(`The levels are ${levels.join(', ')}.`);
    // The newer era has no such request: the level goes along with each later one.
    if (!on.modern) await on.client.setLoggingLevel(level, options);
    on.logLevel = level;
    return { level };
  },
  'logging/tail': (job) =>
    stream(
      job,
      'log',
      () => true,
      async () => {
        job.on.logLevel ??= 'info';
        for (const event of job.on.logs) job.channel.emit(event);
      },
    ),
  'roots/list': async ({ on }) => on.listRoots(),
  async 'roots/set'({ on, words }) {
    on.roots = words;
    // In the newer era a server asks each time that it needs them.
    if (!on.modern) await on.client.sendRootsListChanged();
    return on.listRoots();
  },
  'tasks/list': listTasks,
  'tasks/get': (job) => send(job, 'tasks/get', { taskId: job.words[0] }),
  'tasks/cancel': (job) => send(job, 'tasks/cancel', { taskId: job.words[0] }),
  'tasks/result': taskResult,
  'tasks/update': updateTask,
};

/** Runs one method in a session. Whatever goes wrong comes out as a failure with its exit status. */
export async function perform(on: Session, request: Request, channel: Channel): Promise<JsonObject> {
  const { method, timeoutMs } = request;
  const handler = Object.hasOwn(methods, method) ? methods[method] : undefined;
  if (!handler) throw usage(`This daemon has no ${method}. Run "termspan daemon/stop", and connect again.`);
  if (on.ended) throw new Failure(exitCodes.noConnection, `${on.ended}\n${startAfresh}`);
  const _meta = { ...(on.modern && on.logLevel && { [LOG_LEVEL_META_KEY]: on.logLevel }), ...request.meta };
  const options = {
    signal: channel.signal,
    timeout: timeoutMs,
    resetTimeoutOnProgress: true,
    onprogress(progress: Progress) {
      // In 2026-07-28 the SDK reports progress on a request just before it puts that request's questions.
      if (on.askable.includes(channel)) on.askable.push(...on.askable.splice(on.askable.indexOf(channel), 1));
      channel.progress(progress);
    },
    cacheMode: 'refresh',
  } as const;
  const job = { ...request, on, channel, options, extra: Object.keys(_meta).length > 0 ? { _meta } : {} };
  const mayAsk = ['tools/call', 'prompts/get', 'resources/read', 'tasks/result'].includes(method);
  if (mayAsk) on.askable.push(channel);
  try {
    return await inKnownSession(job, () =>
      on.authorised(channel, request.storedOnly ?? on.spec.login.storedOnly, () => handler(job)),
    );
  } catch (error) {
    throw explain(error, job);
  } finally {
    if (mayAsk) on.askable.splice(on.askable.indexOf(channel), 1);
  }
}

/** Runs `work`, and once more in a new HTTP session if the server has forgotten this one. */
async function inKnownSession<T>({ on, channel, timeoutMs }: Job, work: () => Promise<T>): Promise<T> {
  await on.renewing;
  const { client } = on;
  try {
    return await work();
  } catch (error) {
    if (!on.isForgotten(client, error)) throw error;
    await on.renew(client, channel, timeoutMs);
    channel.warn(
      `The server "${on.spec.name}" had forgotten this session and its state, so a new one was started.`,
    );
    return work();
  }
}

function explain(error: unknown, job: Job): Failure {
  const { on, channel, method } = job;
  if (channel.signal.aborted) return new Failure(exitCodes.interrupted, 'Cancelled.');
  if (error instanceof Failure) return error;
  const refusal = refusalIn(error);
  if (refusal) return refusal;

  if (on.ended)
    return new Failure(exitCodes.noConnection, `${on.ended}\nNothing was repeated. ${startAfresh}`);
  if (error instanceof ProtocolError)
    return new Failure(
      exitCodes.failed,
      `The server refused ${method}: ${causeOf(error)}`,
      serverErrorOf(error),
    );
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) return timedOut(job);
  const isNetwork =
    error instanceof TypeError ||
    statusOf(error) > 0 ||
    (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed);
  return new Failure(
    isNetwork ? exitCodes.noConnection : exitCodes.failed,
    `${method} failed: ${causeOf(error)}`,
  );
}
