import { type Job, type Ran, runProgram } from '../system/run';

export interface TmuxJob extends Job {
  /** It may wait for long, or start a server that keeps its environment and pipes. So no shell stands between. */
  alone?: boolean;
}

/** Runs a program with exactly these arguments. It ends with its timeout, or when `signal` aborts. */
export type Runner = (job: TmuxJob, signal?: AbortSignal) => Promise<Ran>;

/** A socket is always named outright, and a stale pane must never become the default target. */
export function forTmux(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...environment, TMUX: undefined, TMUX_PANE: undefined, ELECTRON_RUN_AS_NODE: undefined };
}

export function directRunner(environment: NodeJS.ProcessEnv): Runner {
  const env = forTmux(environment);
  return (job, signal) => runProgram(job, env, signal);
}
