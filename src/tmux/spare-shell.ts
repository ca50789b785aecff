import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { shellWord } from './escapes';

const idleMs = 60_000;

/**
 * On Linux, Node's fork takes about as long as a tmux command. So a shell is forked ahead of time, while
 * the previous command runs, and replaces itself with the next. It ends with us, or after an idle minute.
 */
export class SpareShell {
  private child?: ChildProcessWithoutNullStreams;
  private idle?: NodeJS.Timeout;

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** The process that now runs this program, with no input. Nothing if there was no spare. */
  become(program: string, args: string[]): ChildProcessWithoutNullStreams | undefined {
    const { child } = this;
    this.child = undefined;
    child?.stdin.end(`exec ${[program, ...args].map(shellWord).join(' ')} </dev/null\n`);
    return child;
  }

  renew(): void {
    if (process.platform !== 'linux') return;
    this.idle = this.idle?.refresh() ?? setTimeout(() => this.release(), idleMs).unref();
    if (this.child) return;
    const child = spawn('/bin/sh', ['-s'], { env: this.env });
    const forget = (): void => void (this.child === child && (this.child = undefined));
    child.on('error', forget).on('exit', forget).unref();
    if (!child.pid) return;
    for (const stream of child.stdio) if (stream instanceof Socket) stream.on('error', forget).unref();
    this.child = child;
  }

  private release(): void {
    this.child?.stdin.end();
    this.child = undefined;
  }
}
