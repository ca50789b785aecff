import { cancelled, type Channel, type CommandRequest } from './requests';
import { exitCodes, Failure } from '../base/failure';
import { serverLimits } from './server-limits';

/** These methods run until they are interrupted, so they have no timeout. */
const streams = ['logging/tail', 'resources/subscribe'];

export function timedOut({ method, timeoutMs }: Pick<CommandRequest, 'method' | 'timeoutMs'>): Failure {
  const seconds = timeoutMs / 1000;
  return new Failure(
    exitCodes.failed,
    method === 'tasks/result'
      ? `The task has given no result in ${seconds} seconds. Try again, or raise --timeout.`
      : `No answer came in ${seconds} seconds, so the request was cancelled. Raise --timeout.`,
  );
}

/** Applies the command's --timeout to the whole of `run`, however many requests and pages it takes. */
export function withinTimeout<T>(
  request: CommandRequest,
  channel: Channel,
  run: (channel: Channel) => Promise<T>,
): Promise<T> {
  if (streams.includes(request.method)) return run(channel);
  return withDeadline(request.timeoutMs, timedOut(request), channel, run);
}

/**
 * Fails with `late` once `run` has gone `ms` without progress, whether or not it heeds its channel's signal.
 * The time that the user takes over a question or a login does not count.
 */
export function withDeadline<T>(
  ms: number,
  late: Failure,
  channel: Channel,
  run: (channel: Channel) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const cancel = (): void => stop.abort(cancelled());
  const overallTimer = setTimeout(
    () =>
      stop.abort(new Failure(late.exitStatus, 'No answer came in 24 hours, so the request was cancelled.')),
    serverLimits.commandMs,
  );
  let timer: NodeJS.Timeout | undefined;
  let openQuestions = 0;
  let isOver = false;
  const restart = (extraMs = 0): void => {
    clearTimeout(timer);
    if (openQuestions === 0 && !isOver) timer = setTimeout(() => stop.abort(late), ms + extraMs);
  };
  const watched: Channel = {
    signal: stop.signal,
    emit: (event) => channel.emit(event),
    warn: (text) => channel.warn(text),
    progress(progress) {
      restart();
      channel.progress(progress);
    },
    authorize(url) {
      restart(serverLimits.loginMs);
      channel.authorize(url);
    },
    ask(server, question) {
      openQuestions++;
      restart();
      return channel.ask(server, question).finally(() => {
        openQuestions--;
        restart();
      });
    },
  };
  return new Promise<T>((resolve, reject) => {
    stop.signal.addEventListener('abort', () => reject(stop.signal.reason as Failure));
    if (channel.signal.aborted) return cancel();
    channel.signal.addEventListener('abort', cancel);
    restart();
    run(watched).then(resolve, reject);
  }).finally(() => {
    isOver = true;
    clearTimeout(timer);
    clearTimeout(overallTimer);
    channel.signal.removeEventListener('abort', cancel);
  });
}
