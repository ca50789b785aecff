import type { Readable, Writable } from 'node:stream';
import {
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { limits } from '../wire/limits';
import { readLines, toLine } from '../wire/lines';
import {
  cancelledId,
  errorCodes,
  failure,
  type Id,
  isRequest,
  type Message,
  parseMessage,
  tooLarge,
  tooManyCalls,
} from '../wire/messages';

export interface TransportOptions {
  /**
   * Whether a peer is dropped for bad framing, as on a socket. Otherwise, as over stdio, it gets an error and goes on.
   */
  strict: boolean;
  /** Asked after the input has ended, which looks the same whether the peer waits for its answers or has died. */
  peerIsAlive(): boolean;
  /** Gives what a tool's call must wait for before it is handed on, if anything. */
  turn?(): Promise<void> | undefined;
}

const floodBytes = 8 * 1024;
const peerCheckMs = 250;

/**
 * An MCP transport with one message a line. Unlike the stdio transport of the MCP SDK (2.6), it limits what a peer can
 * cost, and still sends its answers after the peer has half-closed.
 */
export class LineTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Settles once closed. */
  readonly closed: Promise<void>;
  private markClosed: () => void = () => undefined;
  private readonly inFlight = new Set<Id>();
  private peerCheck?: NodeJS.Timeout;
  private open = true;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly options: TransportOptions,
  ) {
    this.closed = new Promise((resolve) => {
      this.markClosed = resolve;
    });
  }

  async start(): Promise<void> {
    const { input, output, options } = this;
    if (output.destroyed) return this.close();

    const lines = readLines(input, limits.messageBytes, {
      line: (line) => this.receive(line),
      overflow: () => {
        if (options.strict) this.drop();
      },
      skipped: (edges) => this.write(tooLarge(edges)),
    });
    const resume = (): void => {
      if (!output.writableNeedDrain) input.resume();
    };
    input.on('data', (chunk: Buffer) => {
      // Without a pause, Node would read megabytes from a flooding peer before any other work got a turn.
      if (chunk.length < floodBytes) return;
      input.pause();
      setImmediate(resume);
    });
    const ended = (): void => {
      lines.finish();
      this.peerCheck = setInterval(() => {
        if (!options.peerIsAlive()) this.drop();
      }, peerCheckMs);
      this.closeIfIdle();
    };
    if (input.readableEnded) ended();
    else input.on('end', ended);
    output.on('drain', resume).on('error', () => this.drop());
    output.on('close', () => {
      void this.close();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.write(message);
    if ('method' in message || message.id === undefined) return;
    this.inFlight.delete(message.id);
    this.closeIfIdle();
  }

  async close(): Promise<void> {
    clearInterval(this.peerCheck);
    if (!this.open) return;
    this.open = false;
    this.output.end();
    this.onclose?.();
    this.markClosed();
  }

  private receive(line: string): void {
    if (!this.open) return;
    const parsed = parseMessage(line);
    if ('refusal' in parsed) return this.options.strict ? this.drop() : this.write(parsed.refusal);
    const { message } = parsed;
    if (!isRequest(message)) {
      const id = cancelledId(message);
      if (id !== undefined) this.inFlight.delete(id);
      if (isJSONRPCNotification(message) || isJSONRPCResponse(message)) this.onmessage?.(message);
      return;
    }
    const { id, method } = message;
    // The MCP SDK (2.6) would drop such a request silently, and the caller would wait for ever.
    if (!isJSONRPCRequest(message) || this.inFlight.has(id)) {
      return this.write(
        failure(id, errorCodes.invalidRequest, 'This is not a valid MCP request with a new id.'),
      );
    }
    if (this.inFlight.size >= limits.callsInFlight) return this.write(tooManyCalls(id));
    if (method !== 'subscriptions/listen') this.inFlight.add(id);
    const turn = method === 'tools/call' ? this.options.turn?.() : undefined;
    if (!turn) {
      this.onmessage?.(message);
      return;
    }
    void turn.then(() => {
      // A call that is cancelled while it waits is never run.
      if (this.open && this.inFlight.has(id)) this.onmessage?.(message);
    });
  }

  private write(message: Message | JSONRPCMessage): void {
    if (this.open && !this.output.write(toLine(message))) this.input.pause();
  }

  private closeIfIdle(): void {
    if (this.peerCheck && this.inFlight.size === 0) void this.close();
  }

  private drop(): void {
    void this.close();
    this.input.destroy();
  }
}
