import { randomBytes } from 'node:crypto';
import { type Clock, systemClock } from '../../base/clock';

/** One command in a terminal. Positions count the bytes that the terminal has been seen to print. */
export interface Execution {
  command: string;
  /** An agent ran it. */
  own: boolean;
  /** Reading began only at the word of its start, which is too late for a very fast command. */
  joinedLate?: boolean;
  running: boolean;
  exitCode?: number;
  /** What its result has to say besides. */
  notes: string[];
  /** The position at which a result last said that it waits for input. */
  toldWaitingAt?: number;
  /** The bytes of its output that are no longer kept. */
  lost: number;
  chunks: { at: number; bytes: Buffer }[];
  /** The position of the last thing that happened to it. */
  last: number;
}

export const maxRecordedBytes = 1024 * 1024;
const maxExecutions = 200;
const maxChunks = 2_000;

/** A terminal's recent commands with their raw output, in memory only. Nothing is parsed until it is read. */
export class Recording {
  readonly executions: Execution[] = [];
  /** Whether the program in the terminal takes bracketed pastes, if it has said. */
  bracketed?: boolean;
  /** Grows with everything that happens in the terminal. */
  position = 0;
  private readonly epoch = randomBytes(3).toString('hex');

  private size = 0;
  private readonly listeners = new Set<() => void>();

  /** `whole` is false for a terminal that is older than this record, as after a reload. */
  constructor(
    readonly whole: boolean,
    private readonly clock: Clock = systemClock,
  ) {}

  get cursor(): string {
    return `${this.epoch}-${this.position}`;
  }

  get current(): Execution | undefined {
    return this.executions.at(-1);
  }

  /** Nothing for a cursor of another terminal, or of the time before a reload. */
  positionOf(cursor: string): number | undefined {
    const [, epoch, position] = /^([\da-f]{6})-(\d{1,15})$/.exec(cursor) ?? [];
    if (!epoch) throw new Error('since is not a cursor. Give one from an earlier result, or leave it out.');
    return epoch === this.epoch ? Number(position) : undefined;
  }

  begin(command: string, own: boolean): Execution {
    const execution = {
      command: command.slice(0, 2_000),
      own,
      running: true,
      notes: [],
      lost: 0,
      chunks: [],
      last: this.position++,
    };
    if (this.executions.push(execution) > maxExecutions) {
      for (const { bytes } of this.executions.shift()?.chunks ?? []) this.size -= bytes.length;
    }
    this.changed();
    return execution;
  }

  append(execution: Execution, text: string): void {
    // The buffer is a copy. A slice of the text would keep all of a 4 MB chunk alive.
    const tail = Buffer.from(text.slice(-maxRecordedBytes));
    const bytes = tail.length > maxRecordedBytes ? Buffer.from(tail.subarray(-maxRecordedBytes)) : tail;
    const skipped = Math.max(0, text.length - maxRecordedBytes) + tail.length - bytes.length;
    execution.lost += skipped;
    execution.chunks.push({ at: this.position + skipped, bytes });
    this.position += skipped + bytes.length;
    execution.last = this.position - 1;
    this.size += bytes.length;
    this.trim(execution);
    this.changed();
  }

  end(execution: Execution, exitCode: number | undefined): void {
    if (!execution.running) return;
    Object.assign(execution, { running: false, exitCode, last: this.position++ });
    this.changed();
  }

  /** What an execution printed from `position` on, at most the last `max` bytes, and whether that is all of it. */
  outputOf(
    { chunks, lost }: Execution,
    position = 0,
    max = maxRecordedBytes,
  ): { bytes: Buffer; cut: boolean } {
    const parts = chunks.map(({ at, bytes }) => bytes.subarray(Math.max(0, position - at)));
    const bytes = Buffer.concat(parts);
    const cut = bytes.length > max || (lost > 0 && position < (chunks[0]?.at ?? Infinity));
    const tail = bytes.subarray(-max);
    // A cut may fall inside a character or an escape, so the broken line goes too.
    const lineEnd = cut ? tail.subarray(0, 4_096).indexOf(10) : -1;
    return { bytes: tail.subarray(lineEnd + 1), cut };
  }

  /** Resolves at the next change, after `ms`, or on abort. */
  nextChange(ms: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        timer.dispose();
        this.listeners.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      const timer = this.clock.after(ms, wake);
      this.listeners.add(wake);
      signal.addEventListener('abort', wake);
    });
  }

  changed(): void {
    for (const wake of this.listeners) wake();
  }

  /** Drops the user's commands and their output. One that still runs stays listed, since it keeps the terminal busy. */
  forgetUsers(): void {
    for (const execution of this.executions.filter(({ own }) => !own)) {
      for (const { bytes } of execution.chunks.splice(0)) this.size -= bytes.length;
      execution.command = '';
      if (!execution.running) this.executions.splice(this.executions.indexOf(execution), 1);
    }
  }

  private trim(growing: Execution): void {
    // Very many tiny chunks would cost more than their bytes.
    if (growing.chunks.length > maxChunks) {
      growing.chunks = [
        { at: growing.chunks[0]?.at ?? 0, bytes: Buffer.concat(growing.chunks.map(({ bytes }) => bytes)) },
      ];
    }
    for (const execution of this.executions) {
      for (
        let oldest = execution.chunks[0];
        oldest && this.size > maxRecordedBytes;
        oldest = execution.chunks[0]
      ) {
        const dropped = Math.min(oldest.bytes.length, this.size - maxRecordedBytes);
        if (dropped === oldest.bytes.length) execution.chunks.shift();
        else Object.assign(oldest, { at: oldest.at + dropped, bytes: oldest.bytes.subarray(dropped) });
        execution.lost += dropped;
        this.size -= dropped;
      }
    }
  }
}
