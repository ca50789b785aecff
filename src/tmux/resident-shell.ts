import { type ChildProcess, spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { type Sink, supervise } from '../system/run';
import { singleQuoted } from '../system/shells';
import { randomWord } from './records';
import { forTmux, type Runner, type TmuxJob } from './runner';

const idleMs = 60_000;

/**
 * Keeps one `sh` running, and has it start programs one at a time. A fork takes Node about as long as a whole
 * tmux command takes, and takes a shell almost no time. The shell ends with this process, or after an idle
 * minute.
 */
export class ResidentShell {
  private child?: ChildProcess;
  private sink?: Sink;
  private idle?: NodeJS.Timeout;
  /**
   * The shell prints this on stdout and on stderr after each job, followed by the job's status in three
   * digits.
   */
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
    this.child = undefined;
    this.sink = undefined;
    clearTimeout(this.idle);
    child?.kill();
    for (const stream of child?.stdio ?? []) stream?.destroy();
    sink?.end({ stderr: 'the shell that ran it has ended, so the outcome is unknown' });
  }

  private start({ program, args }: TmuxJob, sink: Sink): () => void {
    this.child ??= this.open();
    const { child } = this;
    this.sink = sink;
    this.openStreams = 2;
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
    // The shell's start-up warnings, as about a missing locale, must not be taken for a job's errors. So its
    // stderr is ignored at first, and its first command redirects stderr to the fourth pipe.
    const child = spawn('/bin/sh', ['-s'], {
      env: forTmux(this.env),
      stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
    });
    const lost = (): void => {
      if (this.child === child) this.dispose();
    };
    child.on('error', lost).on('exit', lost).unref();
    for (const stream of child.stdio) if (stream instanceof Socket) stream.on('error', lost).unref();
    child.stdout?.on('data', this.reader('out'));
    child.stdio[3]?.on('data', this.reader('err'));
    child.stdin?.write(`exec 2>&3 3>&-; trap '[ -n "$status" ] || kill -9 $!; exit' TERM INT HUP\n`);
    this.idle = setTimeout(() => {
      if (this.sink) this.idle?.refresh();
      else this.dispose();
    }, idleMs).unref();
    return child;
  }

  /**
   * Forwards a stream to the current job. The last few bytes are held back, since they may be the start of
   * the mark.
   */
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
      this.openStreams--;
      if (this.openStreams > 0) return;
      this.sink = undefined;
      sink?.end({ status: Number(tail.slice(mark.length)) });
    };
  }
}
