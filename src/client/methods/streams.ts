import { once } from 'node:events';
import type { JsonObject } from '../../base/json';
import { exitCodes, Failure, usage } from '../../base/failure';
import type { Job } from './job';

/** Passes events on until the command is interrupted or the session ends. */
export async function stream(
  { session, channel }: Job,
  name: 'log' | 'updated',
  wanted: (event: JsonObject) => boolean,
  begin: () => Promise<unknown>,
): Promise<never> {
  const pass = (event: JsonObject): void => {
    if (wanted(event)) channel.emit(event);
  };
  const renewed = new AbortController();
  // When the HTTP session is renewed, its subscriptions are lost. Log messages keep coming.
  const lose = (): void =>
    renewed.abort(
      new Failure(exitCodes.noConnection, 'The server has forgotten the subscription. Subscribe again.'),
    );
  session.events.on(name, pass);
  try {
    await begin();
    if (name === 'updated') session.events.on('renewed', lose);
    const signal = AbortSignal.any([channel.signal, renewed.signal]);
    if (!session.ended) await once(session.events, 'ended', { signal }).catch(() => signal.throwIfAborted());
    throw new Error(session.ended);
  } finally {
    session.events.off('renewed', lose);
    session.events.off(name, pass);
  }
}

export async function subscribe(job: Job): Promise<never> {
  const { session, options } = job;
  const [uri = ''] = job.words;
  const countSubscribers = (change: number): number => {
    const count = (session.subscribers.get(uri) ?? 0) + change;
    session.subscribers.set(uri, count);
    return count;
  };
  let close = async (): Promise<unknown> =>
    session.modern ? undefined : session.client.unsubscribeResource({ uri });
  const broken = new AbortController();
  const channel = {
    ...job.channel,
    // The channel may be an instance of a class, whose methods a spread does not copy.
    emit: job.channel.emit.bind(job.channel),
    signal: AbortSignal.any([job.channel.signal, broken.signal]),
  };
  countSubscribers(1);
  try {
    return await stream(
      { ...job, channel },
      'updated',
      (event) => String(event.uri).startsWith(uri),
      async () => {
        if (!session.modern) return session.client.subscribeResource({ uri }, options);
        const listen = await session.client.listen({ resourceSubscriptions: [uri] }, options);
        close = () => listen.close();
        void listen.closed.then(() => broken.abort());
        if (!listen.honoredFilter.resourceSubscriptions?.length)
          throw usage('This server offers no resources/subscribe.');
        return listen;
      },
    );
  } catch (error) {
    throw broken.signal.aborted
      ? new Failure(exitCodes.noConnection, 'The server ended the subscription.')
      : error;
  } finally {
    // Before protocol 2026-07-28, the commands that watch one URI share one subscription.
    const remaining = countSubscribers(-1);
    if (remaining === 0 || session.modern) await close().catch(() => undefined);
  }
}
