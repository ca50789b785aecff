import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FetchLike } from '@modelcontextprotocol/client';
import { parseObject } from '../../base/json';
import { type Id, isId } from '../../wire/messages';
import { serverLimits } from '../server-limits';

/** Called when an MCP message is too large. `id` is the request that it answered; a GET stream has none. */
export type OnOversize = (what: string, id: Id | undefined) => void;

/** A `fetch` for the SDK's transports and its OAuth, whose responses cannot grow or last without end. */
export function boundedFetch(
  onOversize: OnOversize,
  auxiliaryMs: number = serverLimits.auxiliaryMs,
): FetchLike {
  const { messageBytes, auxiliaryBytes } = serverLimits;
  return async (url, init = {}) => {
    const id = requestIdOf(init.body);
    // OAuth's requests carry the user's headers too, so they are recognised by their lack of the transport's
    // signal.
    const takesEvents = init.signal && new Headers(init.headers).get('accept')?.includes('text/event-stream');
    if (!takesEvents || (id === undefined && init.method === 'POST')) {
      // An MCP request is ended by its command's timeout. OAuth, notifications and our answers need one of their
      // own.
      const signals = [init.signal ?? [], id === undefined ? AbortSignal.timeout(auxiliaryMs) : []].flat();
      const response = await fetch(url, { ...init, signal: AbortSignal.any(signals) });
      return limited(response, wholeBody(), auxiliaryBytes, () => {
        throw new Error(`${new URL(url).host} sent a response larger than ${auxiliaryBytes / 1024} KiB`);
      });
    }
    const response = await fetch(url, init);
    return limited(response, isEventStream(response) ? eachEvent() : wholeBody(), messageBytes, () => {
      const what = `a message larger than ${messageBytes / 2 ** 20} MiB`;
      onOversize(what, id);
      throw new Error(`The server sent ${what}`);
    });
  };
}

function requestIdOf(body: unknown): Id | undefined {
  if (typeof body !== 'string') return undefined;
  const { id, method } = parseObject(body) ?? {};
  return method !== undefined && isId(id) ? id : undefined;
}

/** The MCP SDK 2.6.0 streams only such a response. It reads every other one whole, whatever its content type says. */
function isEventStream({ status, headers }: Response): boolean {
  return status === 200 && /^text\/event-stream\s*(;|$)/i.test(headers.get('content-type') ?? '');
}

/** Takes each chunk of a body, and returns the most bytes that the body's reader has had to hold for that chunk. */
type Meter = (chunk: Uint8Array) => number;

function wholeBody(): Meter {
  let size = 0;
  return (chunk) => {
    size += chunk.length;
    return size;
  };
}

/** A stream of events may go on for ever, so each event is measured by itself. An empty line ends an event. */
export function eachEvent(): Meter {
  let size = 0;
  let lastChars = '';
  return (chunk) => {
    const text = lastChars + Buffer.from(chunk).toString('latin1');
    let start = lastChars.length - size;
    let largest = 0;
    for (const { index, 0: ending } of text.matchAll(/\n\n|\n\r|\r\r/g)) {
      largest = Math.max(largest, index - start);
      start = index + ending.length;
    }
    size = text.length - start;
    lastChars = size > 0 ? text.slice(-1) : '';
    return Math.max(largest, size);
  };
}

function limited(response: Response, meter: Meter, maxBytes: number, fail: () => never): Response {
  if (!response.body) return response;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    async transform(chunk, output) {
      if (meter(chunk) > maxBytes) fail();
      output.enqueue(chunk);
      // Without this pause, a flood of data would keep timers and cancellations from running.
      await nextTurn();
    },
  });
  // The status text is left out, because the Response constructor may refuse one that is not ASCII.
  const { status, headers } = response;
  return new Response(response.body.pipeThrough(counter), { status, headers });
}
