import { spawn } from 'node:child_process';
import { SpareShell } from './spare-shell';

export interface Job {
  program: string;
  args: string[];
  input?: string;
  timeoutMs: number;
  /** It may start a server, which must get the environment with no shell's changes. */
  starts?: boolean;
}

export interface Ran {
  /** Null if it was ended, or never started. */
  status: number | null;
  stdout: string;
  stderr: string;
  timedOut?: boolean;
}

/** Runs a program with no shell. It ends with its timeout, or when `signal` aborts. */
export type Runner = (job: Job, signal?: AbortSignal) => Promise<Ran>;

const mostBytes = 32 * 1024 * 1024;
const drainMs = 200;

export function directRunner(environment: NodeJS.ProcessEnv): Runner {
  // A socket is always named outright, and a stale pane must never become the default target.
  const env = { ...environment, TMUX: undefined, TMUX_PANE: undefined, ELECTRON_RUN_AS_NODE: undefined };
  const spare = new SpareShell(env);
  return ({ program, args, input, timeoutMs, starts }, signal) =>
    new Promise((resolve) => {
      signal?.throwIfAborted();
      const child =
        (input === undefined && !starts && spare.become(program, args)) ||
        spawn(program, args, {
          env,
          stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
        });
      const [out, err]: [Buffer[], Buffer[]] = [[], []];
      let size = 0;
      const finish = (ran: Partial<Ran>): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', cancel);
        if (child.exitCode === null) child.kill('SIGKILL');
        for (const stream of child.stdio) stream?.destroy();
        resolve({
          status: null,
          stdout: String(Buffer.concat(out)),
          stderr: String(Buffer.concat(err)),
          ...ran,
        });
      };
      const cancel = (): void => finish({ stderr: 'the call was cancelled' });
      let timer = setTimeout(() => finish({ timedOut: true }), timeoutMs);
      const collect = (into: Buffer[]) => (chunk: Buffer) => {
        into.push(chunk);
        if ((size += chunk.length) > mostBytes)
          finish({ stdout: '', stderr: 'its output passed 32 MiB; ask for fewer lines' });
      };
      child.stdout?.on('data', collect(out));
      child.stderr?.on('data', collect(err));
      if (input !== undefined) child.stdin?.on('error', () => undefined).end(input);
      child.on('error', (error) => finish({ stderr: error.message }));
      child.on('close', (status) => finish({ status }));
      // A tmux server is handed its client's pipes, and may keep them after the client has gone.
      child.on('exit', (status) => {
        clearTimeout(timer);
        timer = setTimeout(() => setImmediate(() => finish({ status })), drainMs);
      });
      signal?.addEventListener('abort', cancel);
      spare.renew();
    });
}
