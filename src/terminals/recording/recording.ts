import { randomBytes } from 'node:crypto';
import { type Clock, systemClock } from '../../base/clock';

/** One command in a terminal. Positions count the bytes that the terminal has been seen to print. */
export interface Execution {
  command: string;
  /** An agent ran the command, and not the user. */
  own: boolean;
  /** Reading began only at the editor's start event, which is too late for a very fast command. */
  joinedLate?: boolean;
  running: boolean;
  exitCode?: number;
  /** Remarks for the `note` of the command's result. */
  notes: string[];
  /** The position at which a result last reported that the command waits for input. */
  toldWaitingAt?: number;
  /** How many bytes of the output have been dropped. */
  lost: number;
  chunks: { at: number; bytes: Buffer }[];
  /** The position of the command's latest event: its start, its last output or its end. */
  last: number;
}

export const maxRecordedBytes = 1024 * 1024;
export const maxCommandChars = 2_000;
const maxExecutions = 200;
const maxChunks = 2_000;

/** A terminal's recent commands with their raw output, in memory only. Nothing is parsed until it is read. */
export class Recording {
  readonly executions: Execution[] = [];
  /** Whether the program in the terminal takes bracketed pastes, if it has said. */
  bracketed?: boolean;
  /** Grows with everything that happens in the terminal. */
  position = 0;
  /** Tells this recording's cursors from those of any other. */
  private readonly epoch = randomBytes(3).toString('hex');

  private size = 0;
  private readonly listeners = new Set<() => void>();

  /** `isComplete` is false for a terminal that is older than this recording, as after a reload. */
  constructor(
    readonly isComplete: boolean,
    private readonly clock: Clock = systemClock,
  ) {}

  get cursor(): string {
    return `${this.epoch}-${this.position}`;
  }

  get current(): Execution | undefined {
    return this.executions.at(-1);
  }

  /**
   * The position that a cursor stands for. It is undefined for a cursor from another terminal or from before a
   * reload.
   */
  positionOf(cursor: string): number | undefined {
    const [, epoch, position] = /^([\da-f]{6})-(\d{1,15})$/.exec(cursor) ?? [];
    if (!epoch) throw new Error('since is not a cursor. Give one from an earlier result, or leave it out.');
    return epoch === this.epoch ? Number(position) : undefined;
  }

  begin(command: string, own: boolean): Execution {
    const execution = {
      command: command.slice(0, maxCommandChars),
      own,
      running: true,
      notes: [],
      lost: 0,
      chunks: [],
      last: this.position++,
    };
    this.executions.push(execution);
    if (this.executions.length > maxExecutions) {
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

  /**
   * What an execution printed from `position` on, up to the last `max` bytes. `cut` says that some of it is
   * missing.
   */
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
  forgetUserCommands(): void {
    for (const execution of this.executions.filter(({ own }) => !own)) {
      for (const { bytes } of execution.chunks.splice(0)) this.size -= bytes.length;
      execution.command = '';
      if (!execution.running) this.executions.splice(this.executions.indexOf(execution), 1);
    }
  }

  private trim(growing: Execution): void {
    // Merge very many small chunks, whose objects would take more memory than their bytes.
    if (growing.chunks.length > maxChunks) {
      growing.chunks = [
        { at: growing.chunks[0]?.at ?? 0, bytes: Buffer.concat(growing.chunks.map(({ bytes }) => bytes)) },
      ];
    }
    for (const execution of this.executions) {
      while (this.size > maxRecordedBytes) {
        const [oldest] = execution.chunks;
        if (!oldest) break;
        const dropped = Math.min(oldest.bytes.length, this.size - maxRecordedBytes);
        if (dropped === oldest.bytes.length) execution.chunks.shift();
        else Object.assign(oldest, { at: oldest.at + dropped, bytes: oldest.bytes.subarray(dropped) });
        execution.lost += dropped;
        this.size -= dropped;
      }
    }
  }
}
