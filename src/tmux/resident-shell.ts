import { type ChildProcess, spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { type Sink, supervise } from '../system/run';
import { singleQuoted } from '../system/shells';
import { randomWord } from './records';
import { forTmux, type Runner, type TmuxJob } from './runner';

const idleMs = 60_000;

/**
 * Node's fork takes about as long as a tmux command, and a shell's next to nothing. So one shell stays,
 * and starts programs for us, one at a time. It ends with us, or after an idle minute.
 */
export class ResidentShell {
  private child?: ChildProcess;
  private sink?: Sink;
  private idle?: NodeJS.Timeout;
  /** Follows each job's output on both streams, with its status in three digits. */
  private readonly mark = randomWord();
  private openStreams = 0;

  /** `otherwise` runs the jobs that do not suit a shell, and those that come while it is busy. */
  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly otherwise: Runner,
  ) {}

  readonly run: Runner = (job, signal) =>
    this.sink || job.alone || job.input !== undefined
      ? this.otherwise(job, signal)
      : supervise(job, signal, (sink) => this.start(job, sink));

  /** Ends the shell and its job. The next job starts another. */
  dispose(): void {
    const { child, sink } = this;
    [this.child, this.sink] = [undefined, undefined];
    clearTimeout(this.idle);
    child?.kill();
    for (const stream of child?.stdio ?? []) stream?.destroy();
    sink?.end({ stderr: 'the shell that ran it has ended, so the outcome is unknown' });
  }

  private start({ program, args }: TmuxJob, sink: Sink): () => void {
    const child = (this.child ??= this.open());
    [this.sink, this.openStreams] = [sink, 2];
    this.idle?.refresh();
    const report = `printf '${this.mark}%03d' "$status"`;
    const command = [program, ...args].map(singleQuoted).join(' ');
    child.stdin?.write(`status=; ${command} </dev/null & wait $!; status=$?; ${report}; ${report} >&2\n`);
    return () => {
      if (this.sink !== sink) return;
      this.sink = undefined;
      this.dispose();
    };
  }

  private open(): ChildProcess {
    // What the shell says as it starts, as about a missing locale, must not pass for a job's error.
    const child = spawn('/bin/sh', ['-s'], {
      env: forTmux(this.env),
      stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
    });
    const lost = (): void => void (this.child === child && this.dispose());
    child.on('error', lost).on('exit', lost).unref();
    for (const stream of child.stdio) if (stream instanceof Socket) stream.on('error', lost).unref();
    child.stdout?.on('data', this.reader('out'));
    child.stdio[3]?.on('data', this.reader('err'));
    child.stdin?.write(`exec 2>&3 3>&-; trap '[ -n "$status" ] || kill -9 $!; exit' TERM INT HUP\n`);
    this.idle = setTimeout(() => (this.sink ? this.idle?.refresh() : this.dispose()), idleMs).unref();
    return child;
  }

  /** Passes a stream on, but for its last few bytes, which may be the beginning of the mark. */
  private reader(stream: 'out' | 'err'): (chunk: Buffer) => void {
    let held = Buffer.alloc(0);
    return (chunk) => {
      const { sink, mark } = this;
      const all = Buffer.concat([held, chunk]);
      held = all.subarray(-(mark.length + 3));
      sink?.[stream](all.subarray(0, all.length - held.length));
      const tail = held.toString('latin1');
      if (tail.length < mark.length + 3 || !tail.startsWith(mark) || this.sink !== sink) return;
      held = Buffer.alloc(0);
      if (--this.openStreams > 0) return;
      this.sink = undefined;
      sink?.end({ status: Number(tail.slice(mark.length)) });
    };
  }
}
