import { spawn } from 'node:child_process';

export interface Job {
  program: string;
  args: string[];
  input?: string;
  timeoutMs: number;
  /** It may wait for long, or start a server that keeps its environment and pipes. So no shell stands between. */
  alone?: boolean;
}

export interface Ran {
  /** Null if it was ended, or never started. */
  status: number | null;
  stdout: string;
  stderr: string;
  timedOut?: boolean;
}

/** Runs a program with exactly these arguments. It ends with its timeout, or when `signal` aborts. */
export type Runner = (job: Job, signal?: AbortSignal) => Promise<Ran>;

/** Where a running job's output and its end go. */
export interface Sink {
  out: (chunk: Buffer) => void;
  err: (chunk: Buffer) => void;
  /** It has exited, so its time no longer runs, but output may still come. */
  exited: () => void;
  end: (ran: Partial<Ran>) => void;
}

const mostBytes = 32 * 1024 * 1024;
const drainMs = 200;

/** A socket is always named outright, and a stale pane must never become the default target. */
export function forTmux(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...environment, TMUX: undefined, TMUX_PANE: undefined, ELECTRON_RUN_AS_NODE: undefined };
}

export function directRunner(environment: NodeJS.ProcessEnv): Runner {
  const env = forTmux(environment);
  return (job, signal) => supervise(job, signal, (sink) => startAlone(job, env, sink));
}

/** Collects a job's output within the limits of size and time. `start` starts it, and gives what ends it. */
export function supervise(
  job: Job,
  signal: AbortSignal | undefined,
  start: (sink: Sink) => () => void,
): Promise<Ran> {
  return new Promise((resolve) => {
    signal?.throwIfAborted();
    const [out, err]: [Buffer[], Buffer[]] = [[], []];
    let [size, ended] = [0, false];
    const end = (ran: Partial<Ran>): void => {
      if (ended) return;
      ended = true;
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      stop();
      resolve({
        status: null,
        stdout: String(Buffer.concat(out)),
        stderr: String(Buffer.concat(err)),
        ...ran,
      });
    };
    const collect = (into: Buffer[]) => (chunk: Buffer) => {
      into.push(chunk);
      if ((size += chunk.length) > mostBytes)
        end({ stdout: '', stderr: 'its output passed 32 MiB; ask for fewer lines' });
    };
    const stop = start({ out: collect(out), err: collect(err), exited: () => clearTimeout(timer), end });
    const cancel = (): void => end({ stderr: 'the call was cancelled' });
    const timer = setTimeout(() => end({ timedOut: true }), job.timeoutMs);
    signal?.addEventListener('abort', cancel);
  });
}

function startAlone(
  { program, args, input }: Job,
  env: NodeJS.ProcessEnv,
  { out, err, exited, end }: Sink,
): () => void {
  const child = spawn(program, args, {
    env,
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
  });
  child.stdout?.on('data', out);
  child.stderr?.on('data', err);
  child.stdin?.on('error', () => undefined).end(input);
  child.on('error', (error) => end({ stderr: error.message }));
  child.on('close', (status) => end({ status }));
  // A tmux server is handed its client's pipes, and may keep them after the client has gone.
  child.on('exit', (status) => {
    exited();
    setTimeout(() => setImmediate(() => end({ status })), drainMs).unref();
  });
  return () => {
    if (child.exitCode === null) child.kill('SIGKILL');
    for (const stream of child.stdio) stream?.destroy();
  };
}
