import type { Readable } from 'node:stream';

const edgeBytes = 256;

/** The other end has said nothing in time. */
export class NoAnswer extends Error {}

export interface LineHandlers {
  line(line: string): void;
  /** A line passed the limit. Called at once; the rest of that line is skipped. */
  overflow?(): void;
  /** The oversize line ended. `edges` is its first and last bytes, where a JSON-RPC id stands. */
  skipped?(edges: { head: string; tail: string }): void;
}

/** Splits bytes into lines, holding at most `limit` bytes of one. Blank lines are dropped. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private size = 0;
  private skipping?: { head: Buffer; tail: Buffer };

  constructor(
    private readonly limit: number,
    private readonly handlers: LineHandlers,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      this.add(chunk.subarray(start, end));
      start = end + 1;
      this.finish();
    }
    if (start < chunk.length) this.add(chunk.subarray(start));
  }

  /** Ends the current line. Call it at the end of input too, where the last line may have no line feed. */
  finish(): void {
    const { parts, skipping } = this;
    this.parts = [];
    this.size = 0;
    this.skipping = undefined;
    if (skipping)
      return this.handlers.skipped?.({ head: String(skipping.head), tail: String(skipping.tail) });
    const line = String(parts.length === 1 ? parts[0] : Buffer.concat(parts)).trim();
    if (line) this.handlers.line(line);
  }

  private add(part: Buffer): void {
    if (this.skipping) {
      this.skipping.tail = Buffer.concat([this.skipping.tail, part.subarray(-edgeBytes)]).subarray(
        -edgeBytes,
      );
      return;
    }
    this.parts.push(part);
    this.size += part.length;
    if (this.size <= this.limit) return;
    const whole = Buffer.concat(this.parts);
    this.parts = [];
    this.skipping = {
      head: Buffer.from(whole.subarray(0, edgeBytes)),
      tail: Buffer.from(whole.subarray(-edgeBytes)),
    };
    this.handlers.overflow?.();
  }
}

export function readLines(stream: Readable, limit: number, handlers: LineHandlers): LineSplitter {
  const splitter = new LineSplitter(limit, handlers);
  stream.on('data', (chunk: Buffer) => splitter.push(chunk)).resume();
  return splitter;
}

/** Takes one line, and leaves the stream paused with whatever followed it still unread. */
export function readOneLine(stream: Readable, limit: number, timeoutMs: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    let size = 0;
    const stop = (): void => {
      clearTimeout(timer);
      stream.pause().off('data', onData).off('end', onEnd).off('close', onEnd).off('error', fail);
    };
    const fail = (error: Error): void => {
      stop();
      reject(error);
    };
    const onEnd = (): void => fail(new Error('the connection closed'));
    const onData = (chunk: Buffer): void => {
      const end = chunk.indexOf(10);
      parts.push(end === -1 ? chunk : chunk.subarray(0, end));
      size += end === -1 ? chunk.length : end;
      if (size > limit) return fail(new Error(`a line was longer than ${limit} bytes`));
      if (end === -1) return;
      stop();
      if (end + 1 < chunk.length) stream.unshift(chunk.subarray(end + 1));
      resolve(String(Buffer.concat(parts)));
    };
    const timer = setTimeout(() => fail(new NoAnswer(`no answer came in ${timeoutMs} ms`)), timeoutMs);
    if (stream.destroyed || stream.readableEnded) return onEnd();
    stream.on('data', onData).on('end', onEnd).on('close', onEnd).on('error', fail).resume();
  });
}

export function toLine(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}
