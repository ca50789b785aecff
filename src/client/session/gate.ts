import { type JSONRPCMessage, ProtocolError, type Transport } from '@modelcontextprotocol/client';
import { type Clock, systemClock } from '../../base/clock';
import { cancelledId, errorCodes, type Id, isDeeperThan, isRequest } from '../../wire/messages';
import { exitCodes, Failure } from '../../base/failure';
import { serverLimits } from '../server-limits';

/** How much of a list has come. */
interface Pages {
  count: number;
  chars: number;
}

interface OpenRequest {
  method: string;
  pagesBefore: Pages;
  /** Ends the HTTP response that should bring the answer. */
  response: AbortController;
}

const noPages: Pages = { count: 0, chars: 0 };

/** The failure behind an error that a `Gate` put in place of an answer. No JSON can spell a `Failure`. */
export function refusalIn(error: unknown): Failure | undefined {
  return error instanceof ProtocolError && error.data instanceof Failure ? error.data : undefined;
}

/** Stands between any transport and the SDK's client, and keeps back the messages that pass a limit. */
export class Gate {
  private readonly open = new Map<Id, OpenRequest>();
  /** By method. The next page is asked for as soon as one has come, so this is that list's count. */
  private readonly lists = new Map<string, Pages>();
  private period = { start: -Infinity, requests: 0 };

  constructor(
    private readonly transport: Transport,
    private readonly endSession: (why: string) => void,
    private readonly clock: Pick<Clock, 'now'> = systemClock,
  ) {}

  /** To be called once the client is connected, since it replaces `onmessage` while it connects. */
  install(): void {
    const { transport } = this;
    const deliver = transport.onmessage;
    const send = transport.send.bind(transport);
    transport.onmessage = (message, extra) => {
      if (this.admits(message)) deliver?.(message, extra);
    };
    transport.send = async (message, options) => {
      if (!isRequest(message)) {
        this.giveUp(cancelledId(message));
        return send(message, options);
      }
      const { id, method, params } = message;
      const response = new AbortController();
      const pagesBefore = params?.cursor === undefined ? noPages : (this.lists.get(method) ?? noPages);
      this.open.set(id, { method, pagesBefore, response });
      // In 2026-07-28 the SDK cancels by this signal. Before that by a notification, and it reads on.
      options?.requestSignal?.addEventListener('abort', () => this.giveUp(id));
      try {
        await send(message, { ...options, requestSignal: response.signal });
      } catch (error) {
        this.giveUp(id);
        throw error;
      }
    };
  }

  /** Fails one request, for what the server sent in answer to it. */
  refuse(id: Id, what: string): void {
    const failure = new Failure(exitCodes.failed, `The server sent ${what}, which Termspan does not accept.`);
    const response = this.open.get(id)?.response;
    const error = { code: errorCodes.unavailable, message: failure.message, data: failure };
    this.open.delete(id);
    this.transport.onmessage?.({ jsonrpc: '2.0', id, error });
    response?.abort();
  }

  private giveUp(id: Id | undefined): void {
    if (id === undefined) return;
    this.open.get(id)?.response.abort();
    this.open.delete(id);
  }

  private admits(message: JSONRPCMessage): boolean {
    const isTooDeep = isDeeperThan(message, serverLimits.messageDepth);
    if ('method' in message) return !isTooDeep && (!('id' in message) || this.admitsRequest());
    // The SDK matches "7" with 7.
    const id = this.open.has(Number(message.id)) ? Number(message.id) : message.id;
    const request = id === undefined ? undefined : this.open.get(id);
    if (id === undefined || !request) return !isTooDeep;
    const excess = isTooDeep
      ? `an answer nested more than ${serverLimits.messageDepth} deep`
      : this.excessOfList(request, message);
    if (excess) this.refuse(id, excess);
    this.open.delete(id);
    return !excess;
  }

  private excessOfList({ method, pagesBefore }: OpenRequest, answer: JSONRPCMessage): string | undefined {
    if (!method.endsWith('/list')) return undefined;
    const { listPages, listChars } = serverLimits;
    const pages = { count: pagesBefore.count + 1, chars: pagesBefore.chars + JSON.stringify(answer).length };
    this.lists.set(method, pages);
    if (pages.count > listPages) return `a list of more than ${listPages} pages`;
    return pages.chars > listChars ? `a list larger than ${listChars / 2 ** 20} MiB` : undefined;
  }

  /** Each request of the server's costs an answer, which over HTTP is a connection. */
  private admitsRequest(): boolean {
    const { requestsPerPeriod, requestPeriodMs } = serverLimits;
    const now = this.clock.now();
    if (Math.abs(now - this.period.start) >= requestPeriodMs) this.period = { start: now, requests: 0 };
    if (++this.period.requests === requestsPerPeriod + 1)
      this.endSession(
        `It sent more than ${requestsPerPeriod} requests in ${requestPeriodMs / 1000} seconds.`,
      );
    return this.period.requests <= requestsPerPeriod;
  }
}
