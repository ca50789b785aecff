import { LOG_LEVEL_META_KEY, ProtocolError, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../base/json';
import { cancelled, type Channel, type Progress, type CommandRequest, restartAdvice } from '../requests';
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
/** A schema by which every argument is read as a string. */
const allText = { additionalProperties: { type: 'string' } };

const methods: Record<string, ((job: Job) => Promise<JsonObject>) | undefined> = {
  async ping(job) {
    const began = performance.now();
    // Protocol 2026-07-28 has no ping, so its lightest request is used instead.
    await (job.session.modern ? send(job, 'server/discover', {}) : job.session.client.ping(job.options));
    return { name: job.session.spec.name, milliseconds: Math.round(10 * (performance.now() - began)) / 10 };
  },
  'tools/list': ({ session, options, extra }) => session.client.listTools(extra, options),
  'tools/call': callTool,
  'resources/list': ({ session, options, extra }) => session.client.listResources(extra, options),
  'resources/templates/list': ({ session, options, extra }) =>
    session.client.listResourceTemplates(extra, options),
  'resources/read': ({ session, words: [uri = ''], options, extra }) =>
    session.client.readResource({ uri, ...extra }, options),
  'resources/subscribe': subscribe,
  'prompts/list': ({ session, options, extra }) => session.client.listPrompts(extra, options),
  'prompts/get'({ session, words: [name = '', ...words], input, options, extra }) {
    const given = Object.entries({ ...input, ...argumentsOf(words, allText) });
    const texts = given.map(([key, value]): [string, string] => [
      key,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    return session.client.getPrompt({ name, arguments: Object.fromEntries(texts), ...extra }, options);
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
  async 'logging/setLevel'({ session, words, options }) {
    const level = levels.find((known) => known === words[0]);
    if (!level) throw usage(`The levels are ${levels.join(', ')}.`);
    // Protocol 2026-07-28 has no such request. There the level is sent along with each later request.
    if (!session.modern) await session.client.setLoggingLevel(level, options);
    session.logLevel = level;
    return { level };
  },
  'logging/tail': (job) =>
    stream(
      job,
      'log',
      () => true,
      async () => {
        job.session.logLevel ??= 'info';
        for (const event of job.session.logs) job.channel.emit(event);
      },
    ),
  'roots/list': async ({ session }) => session.listRoots(),
  async 'roots/set'({ session, words }) {
    session.roots = words;
    // In protocol 2026-07-28, a server asks for the roots each time that it needs them.
    if (!session.modern) await session.client.sendRootsListChanged();
    return session.listRoots();
  },
  'tasks/list': listTasks,
  'tasks/get': (job) => send(job, 'tasks/get', { taskId: job.words[0] }),
  'tasks/cancel': (job) => send(job, 'tasks/cancel', { taskId: job.words[0] }),
  'tasks/result': taskResult,
  'tasks/update': updateTask,
};

/** Runs one method in a session. Whatever goes wrong comes out as a failure with its exit status. */
export async function perform(
  session: Session,
  request: CommandRequest,
  channel: Channel,
): Promise<JsonObject> {
  const { method, timeoutMs } = request;
  const handler = Object.hasOwn(methods, method) ? methods[method] : undefined;
  if (!handler) throw usage(`This daemon has no ${method}. Run "termspan daemon/stop", and connect again.`);
  if (session.ended) throw new Failure(exitCodes.noConnection, `${session.ended}\n${restartAdvice}`);
  const _meta = {
    ...(session.modern && session.logLevel && { [LOG_LEVEL_META_KEY]: session.logLevel }),
    ...request.meta,
  };
  const options = {
    signal: channel.signal,
    timeout: timeoutMs,
    resetTimeoutOnProgress: true,
    onprogress(progress: Progress) {
      // In protocol 2026-07-28, the MCP SDK 2.6.0 reports progress on a request just before it asks that request's
      // questions. So this command moves to the end of the list, where questions go.
      const at = session.askable.indexOf(channel);
      if (at !== -1) {
        session.askable.splice(at, 1);
        session.askable.push(channel);
      }
      channel.progress(progress);
    },
    cacheMode: 'refresh',
  } as const;
  const job = {
    ...request,
    session,
    channel,
    options,
    extra: Object.keys(_meta).length > 0 ? { _meta } : {},
  };
  const mayAsk = ['tools/call', 'prompts/get', 'resources/read', 'tasks/result'].includes(method);
  if (mayAsk) session.askable.push(channel);
  try {
    return await inKnownSession(job, () =>
      session.authorised(channel, request.storedOnly ?? session.spec.login.storedOnly, () => handler(job)),
    );
  } catch (error) {
    throw explain(error, job);
  } finally {
    if (mayAsk) session.askable.splice(session.askable.indexOf(channel), 1);
  }
}

/** Runs `work`, and once more in a new HTTP session if the server has forgotten this one. */
async function inKnownSession<T>({ session, channel, timeoutMs }: Job, work: () => Promise<T>): Promise<T> {
  await session.renewing;
  const { client } = session;
  try {
    return await work();
  } catch (error) {
    if (!session.isForgotten(client, error)) throw error;
    await session.renew(client, channel, timeoutMs);
    channel.warn(
      `The server "${session.spec.name}" had forgotten this session and its state, so a new one was started.`,
    );
    return work();
  }
}

/** Turns whatever a method threw into a failure with a message and an exit status. */
function explain(error: unknown, job: Job): Failure {
  const { session, channel, method } = job;
  if (channel.signal.aborted) return cancelled();
  if (error instanceof Failure) return error;
  const refusal = refusalIn(error);
  if (refusal) return refusal;

  if (session.ended)
    return new Failure(exitCodes.noConnection, `${session.ended}\nNothing was repeated. ${restartAdvice}`);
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
