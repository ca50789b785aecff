import type { ProcessRef } from './caller';

export interface ProcessInfo extends ProcessRef {
  parent: number;
  name: string;
  argv: string[];
  /** The path of its controlling terminal. Windows has none of the fields from here on. */
  tty?: string;
  group?: number;
  /** The process group that its terminal gives input to. */
  foreground?: number;
  /** It has not run a program since its fork, as a subshell has not. */
  forked?: boolean;
}

/** The operating system's processes. A process that is gone or hidden is undefined, or absent. */
export interface ProcessTable {
  get(pid: number): Promise<ProcessInfo | undefined>;
  /** The process itself, then its parent, and so on. */
  ancestry(pid: number): Promise<ProcessInfo[]>;
  /** This user's processes whose name matches. */
  named(name: RegExp): Promise<ProcessInfo[]>;
  cwd(pid: number): Promise<string | undefined>;
  /** A variable of the environment that the process started with. */
  variable(pid: number, name: string): Promise<string | undefined>;
}

export async function isAlive(processes: ProcessTable, { pid, start }: ProcessRef): Promise<boolean> {
  return (await processes.get(pid))?.start === start;
}
