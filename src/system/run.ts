import { isAbsolute } from 'node:path';
import spawn from 'cross-spawn';
import { cleanEnvironment } from './environment';
import { findProgram } from './programs';

/** A program and its arguments, to be run with no shell. */
export interface Command {
  command: string;
  args: string[];
}

export interface Job {
  /** A full path, or a name on our own PATH. */
  program: string;
  args: string[];
  cwd?: string;
  input?: string;
  timeoutMs: number;
  /** The job is ended once it has printed more. The default is 32 MiB. */
  maxMiB?: number;
}

/** The result of running a program. */
export interface ProgramResult<Output = string> {
  /** The exit status. It is null if the program was killed, or never started. */
  status: number | null;
  stdout: Output;
  stderr: string;
  timedOut?: boolean;
}

/** Where a running job's output and its end go. */
export interface Sink {
  out: (chunk: Buffer) => void;
  err: (chunk: Buffer) => void;
  /** Is called when the program has exited. The timeout no longer applies, but output may still come. */
  exited: () => void;
  end: (ran: Partial<Omit<ProgramResult, 'stdout'>>) => void;
}

/** How long output may still come after a program has exited. */
const drainMs = 200;

/** Runs a program with exactly these arguments. Whatever goes wrong with it is in the result. */
export function runProgram(
  job: Job,
  env: NodeJS.ProcessEnv = cleanEnvironment(),
  signal?: AbortSignal,
): Promise<ProgramResult> {
  return supervise(job, signal, (sink) => start(job, env, sink));
}

/** Like `runProgram`, for output that need not be text. */
export function runForBytes(job: Job, env: NodeJS.ProcessEnv): Promise<ProgramResult<Buffer>> {
  return collectOutput(job, undefined, (sink) => start(job, env, sink));
}

/** Why a job failed, from the end of its output if it printed anything. The result is undefined if it succeeded. */
export function failureOf({ status, stdout, stderr, timedOut }: ProgramResult): string | undefined {
  if (status === 0) return undefined;
  if (timedOut) return 'it did not end in time';
  return (stderr.trim() || stdout.trim() || `it ended with status ${status}`).slice(-400);
}

/**
 * Collects a job's output within its limits of size and time. `begin` starts the job, and returns a function
 * that kills it.
 */
export async function supervise(
  job: Job,
  signal: AbortSignal | undefined,
  begin: (sink: Sink) => () => void,
): Promise<ProgramResult> {
  const ran = await collectOutput(job, signal, begin);
  return { ...ran, stdout: String(ran.stdout) };
}

function collectOutput(
  { timeoutMs, maxMiB = 32 }: Job,
  signal: AbortSignal | undefined,
  begin: (sink: Sink) => () => void,
): Promise<ProgramResult<Buffer>> {
  return new Promise((resolve) => {
    signal?.throwIfAborted();
    const out: Buffer[] = [];
    const err: Buffer[] = [];
    let size = 0;
    let ended = false;
    const end = (ran: Partial<ProgramResult<Buffer>>): void => {
      if (ended) return;
      ended = true;
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      stop();
      resolve({
        status: null,
        stdout: Buffer.concat(out),
        stderr: String(Buffer.concat(err)),
        ...ran,
      });
    };
    const collect = (into: Buffer[]) => (chunk: Buffer) => {
      into.push(chunk);
      size += chunk.length;
      if (size > maxMiB * 2 ** 20)
        end({ stdout: Buffer.alloc(0), stderr: `its output passed ${maxMiB} MiB; ask for less` });
    };
    const stop = begin({ out: collect(out), err: collect(err), exited: () => clearTimeout(timer), end });
    const cancel = (): void => end({ stderr: 'the call was cancelled' });
    const timer = setTimeout(() => end({ timedOut: true }), timeoutMs);
    signal?.addEventListener('abort', cancel);
  });
}

function start(
  { program, args, cwd, input }: Job,
  env: NodeJS.ProcessEnv,
  { out, err, exited, end }: Sink,
): () => void {
  const path = isAbsolute(program) ? program : findProgram(program);
  if (!path) {
    setImmediate(() => end({ stderr: `"${program}" is not on PATH` }));
    return () => undefined;
  }
  // npm installs programs on Windows as .cmd files, which cross-spawn can start and Node cannot.
  const child = spawn(path, args, {
    cwd,
    env,
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    windowsHide: true,
  });
  child.stdout?.on('data', out);
  child.stderr?.on('data', err);
  child.stdin?.on('error', () => undefined).end(input);
  child.on('error', (error) => end({ stderr: error.message }));
  child.on('close', (status) => end({ status }));
  // `close` may never come: a server that the program starts, as tmux does, can keep the pipes open.
  child.on('exit', (status) => {
    exited();
    setTimeout(() => setImmediate(() => end({ status })), drainMs).unref();
  });
  return () => {
    if (child.exitCode === null) child.kill('SIGKILL');
    for (const stream of child.stdio) stream?.destroy();
  };
}
