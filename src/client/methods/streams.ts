import { once } from 'node:events';
import type { JsonObject } from '../../base/json';
import { exitCodes, Failure, usage } from '../../base/failure';
import type { Job } from './job';

/** Passes events on until the command is interrupted or the session ends. */
export async function stream(
  { on, channel }: Job,
  name: 'log' | 'updated',
  wanted: (event: JsonObject) => boolean,
  begin: () => Promise<unknown>,
): Promise<never> {
  const pass = (event: JsonObject): void => void (wanted(event) && channel.emit(event));
  const renewed = new AbortController();
  // A subscription is lost with the HTTP session that had it. A log goes on.
  const lose = (): void =>
    renewed.abort(
      new Failure(exitCodes.noConnection, 'The server has forgotten the subscription. Subscribe again.'),
    );
  on.events.on(name, pass);
  try {
    await begin();
    if (name === 'updated') on.events.on('renewed', lose);
    const signal = AbortSignal.any([channel.signal, renewed.signal]);
    if (!on.ended) await once(on.events, 'ended', { signal }).catch(() => signal.throwIfAborted());
    throw new Error(on.ended);
  } finally {
    on.events.off('renewed', lose);
    on.events.off(name, pass);
  }
}

export async function subscribe(job: Job): Promise<never> {
  const {
    on,
    words: [uri = ''],
    options,
  } = job;
  const count = (change: number): number =>
    on.subscribers.set(uri, (on.subscribers.get(uri) ?? 0) + change).get(uri) ?? 0;
  let close = async (): Promise<unknown> => on.modern || on.client.unsubscribeResource({ uri });
  const broken = new AbortController();
  const channel = {
    ...job.channel,
    emit: job.channel.emit.bind(job.channel),
    signal: AbortSignal.any([job.channel.signal, broken.signal]),
  };
  count(1);
  try {
    return await stream(
      { ...job, channel },
      'updated',
      (event) => String(event.uri).startsWith(uri),
      async () => {
        if (!on.modern) return on.client.subscribeResource({ uri }, options);
        const listen = await on.client.listen({ resourceSubscriptions: [uri] }, options);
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
    if (count(-1) === 0 || on.modern) await close().catch(() => undefined);
  }
}
