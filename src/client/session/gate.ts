import { type JSONRPCMessage, ProtocolError, type Transport } from '@modelcontextprotocol/client';
import { type Clock, systemClock } from '../../base/clock';
import { cancelledId, errorCodes, type Id, isDeeperThan, isRequest } from '../../wire/messages';
import { exitCodes, Failure } from '../../base/failure';
import { serverLimits } from '../server-limits';

/** How much of a paged list has arrived. */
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

/**
 * The failure behind an error that a `Gate` put in place of an answer. A server cannot forge one, since parsed
 * JSON is never an instance of `Failure`.
 */
export function refusalIn(error: unknown): Failure | undefined {
  return error instanceof ProtocolError && error.data instanceof Failure ? error.data : undefined;
}

/** Sits between a transport and the SDK's client, and holds back the messages that exceed a limit. */
export class Gate {
  private readonly open = new Map<Id, OpenRequest>();
  /**
   * The pages so far, by method. The next page is asked for as soon as one arrives, so it belongs to this
   * count.
   */
  private readonly lists = new Map<string, Pages>();
  private period = { start: -Infinity, requests: 0 };

  constructor(
    private readonly transport: Transport,
    private readonly endSession: (why: string) => void,
    private readonly clock: Pick<Clock, 'now'> = systemClock,
  ) {}

  /** Call this after the client has connected, because the MCP SDK 2.6.0 replaces `onmessage` while it connects. */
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
      // In protocol 2026-07-28 the SDK cancels a request by this signal. In earlier versions it sends a
      // notification, and would go on reading the response.
      options?.requestSignal?.addEventListener('abort', () => this.giveUp(id));
      try {
        await send(message, { ...options, requestSignal: response.signal });
      } catch (error) {
        this.giveUp(id);
        throw error;
      }
    };
  }

  /** Fails one request because of its answer. `what` describes what the server sent. */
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
    // The SDK takes an answer with the id "7" for the request 7, so the gate must do the same.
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

  /** Limits the rate of the server's requests. Each one costs an answer, which over HTTP is a connection. */
  private admitsRequest(): boolean {
    const { requestsPerPeriod, requestPeriodMs } = serverLimits;
    const now = this.clock.now();
    if (Math.abs(now - this.period.start) >= requestPeriodMs) this.period = { start: now, requests: 0 };
    this.period.requests++;
    if (this.period.requests === requestsPerPeriod + 1)
      this.endSession(
        `It sent more than ${requestsPerPeriod} requests in ${requestPeriodMs / 1000} seconds.`,
      );
    return this.period.requests <= requestsPerPeriod;
  }
}
