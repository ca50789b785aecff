import { type Job, type ProgramResult, runProgram } from '../system/run';

export interface TmuxJob extends Job {
  /**
   * Runs the job in a process of its own, not through the resident shell. That is for a job that may wait for
   * long, or may start a server, which would keep the shell's environment and pipes.
   */
  alone?: boolean;
}

/** Runs a program with exactly these arguments. It ends with its timeout, or when `signal` aborts. */
export type Runner = (job: TmuxJob, signal?: AbortSignal) => Promise<ProgramResult>;

/**
 * The environment for tmux. TMUX and TMUX_PANE are removed, because the socket is always named explicitly,
 * and a stale pane must never become the default target.
 */
export function forTmux(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...environment, TMUX: undefined, TMUX_PANE: undefined, ELECTRON_RUN_AS_NODE: undefined };
}

export function directRunner(environment: NodeJS.ProcessEnv): Runner {
  const env = forTmux(environment);
  return (job, signal) => runProgram(job, env, signal);
}
