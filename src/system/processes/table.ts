import { type Clock, systemClock } from '../../base/clock';

/** A pid alone can be reused; with its start time it names one process for good. */
export interface ProcessRef {
  pid: number;
  start: string;
}

export interface ProcessInfo extends ProcessRef {
  parent: number;
  name: string;
  argv: string[];
  /** The path of its controlling terminal. On Windows, this field and those below it are absent. */
  tty?: string;
  group?: number;
  /** The process group that its terminal gives input to. */
  foreground?: number;
  /** The process has not run a program since its fork. A subshell is such a process. */
  forked?: boolean;
  /** It has been suspended, as by Ctrl-Z. */
  stopped?: true;
}

/**
 * The operating system's processes. One that is gone, or that the system hides from this user, is undefined
 * or absent. A query that fails says nothing about the process, so it rejects.
 */
export interface ProcessTable {
  get(pid: number): Promise<ProcessInfo | undefined>;
  /** The process itself, then its parent, and so on. */
  ancestry(pid: number): Promise<ProcessInfo[]>;
  /** This user's processes whose name matches. */
  named(name: RegExp): Promise<ProcessInfo[]>;
  children(pid: number): Promise<ProcessInfo[]>;
  /** This and `variable` give undefined where the system does not let the value be read. */
  cwd(pid: number): Promise<string | undefined>;
  /** A variable of the environment that the process started with. */
  variable(pid: number, name: string): Promise<string | undefined>;
}

/** Keeps only the fields that identify a process, as for storing it. */
export function refOf({ pid, start }: ProcessRef): ProcessRef {
  return { pid, start };
}

export function isSameProcess(a: ProcessRef | undefined, b: ProcessRef | undefined): boolean {
  return a !== undefined && a.pid === b?.pid && a.start === b.start;
}

export type Liveness = 'alive' | 'gone' | 'unknown';

export async function livenessOf(processes: ProcessTable, { pid, start }: ProcessRef): Promise<Liveness> {
  try {
    return (await processes.get(pid))?.start === start ? 'alive' : 'gone';
  } catch {
    return 'unknown';
  }
}

/** The value of `name` among entries of the form NAME=VALUE. */
export function valueIn(entries: string[], name: string): string | undefined {
  return entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
}

const retryDelaysMs = [10, 100];

/** A table that loads at its first use, and repeats a query that has failed before it gives up. */
export function withRetries(load: () => Promise<ProcessTable>, clock: Clock = systemClock): ProcessTable {
  let loading: Promise<ProcessTable> | undefined;
  const ask = async <T>(query: (table: ProcessTable) => Promise<T>): Promise<T> => {
    loading ??= load();
    const table = await loading;
    for (const ms of retryDelaysMs) {
      try {
        return await query(table);
      } catch {
        await clock.sleep(ms);
      }
    }
    return query(table);
  };
  return {
    get: (pid) => ask((table) => table.get(pid)),
    ancestry: (pid) => ask((table) => table.ancestry(pid)),
    named: (name) => ask((table) => table.named(name)),
    children: (pid) => ask((table) => table.children(pid)),
    cwd: (pid) => ask((table) => table.cwd(pid)).catch(() => undefined),
    variable: (pid, name) => ask((table) => table.variable(pid, name)).catch(() => undefined),
  };
}
