import { basename } from 'node:path/win32';
import { isParentOf, walkUpOnWindows } from './ancestry';
import type { ProcessInfo, ProcessTable } from './table';
import { splitCommandLine } from './windows-command-line';

export interface WindowsProcess {
  parent: number;
  /** A FILETIME: tenths of a microsecond since 1601. */
  created: bigint;
  image: string;
  commandLine?: string;
}

export interface ListedProcess {
  pid: number;
  parent: number;
  name: string;
}

/** Each gives nothing for a process that is gone or hidden, and throws if Windows fails to answer. */
export interface Win32 {
  describe(pid: number): WindowsProcess | undefined;
  list(): ListedProcess[];
  cwd(pid: number): string | undefined;
  /** NAME=VALUE entries, each ended by a NUL. */
  environment(pid: number): string | undefined;
}

/** Git Bash starts each of its own programs from a copy of the shell that then exits, so they have no parent. */
const gitBashProgram = /^(sh|bash|dash|zsh|env)\.exe$/i;
const maxRemembered = 100;

/** `consoleOf` lists the processes that share a console with the one given. */
export function windowsProcesses(win32: Win32, consoleOf: (pid: number) => Promise<number[]>): ProcessTable {
  const get = (pid: number): ProcessInfo | undefined => {
    const found = win32.describe(pid);
    if (!found) return undefined;
    const name = basename(found.image);
    return {
      pid,
      parent: found.parent,
      // Whole microseconds, as PowerShell gives them, so that stored rows match by either route.
      start: String(found.created - (found.created % 10n)),
      name,
      argv: found.commandLine ? splitCommandLine(found.commandLine) : [name],
    };
  };
  const listed = (wanted: (one: ListedProcess) => boolean): ProcessInfo[] =>
    win32
      .list()
      .filter(wanted)
      .flatMap(({ pid }) => get(pid) ?? []);

  // Listing a console takes a helper process, and an agent's hooks all ask about the same orphan.
  const consoles = new Map<string, number[]>();
  /** The ancestry of the oldest process in an orphan's console, which is the one that its terminal started. */
  const throughConsole = async (orphan: ProcessInfo): Promise<ProcessInfo[]> => {
    const key = `${orphan.pid}-${orphan.start}`;
    const pids = consoles.get(key) ?? (await consoleOf(orphan.pid).catch(() => undefined));
    if (consoles.size >= maxRemembered) consoles.clear();
    if (pids) consoles.set(key, pids);
    const older = (pids ?? [])
      .flatMap((pid) => get(pid) ?? [])
      .filter(({ start }) => BigInt(start) < BigInt(orphan.start))
      .sort((a, b) => Number(BigInt(a.start) - BigInt(b.start)));
    return older[0] ? walkUpOnWindows(older[0].pid, get) : [];
  };

  return {
    get: async (pid) => get(pid),
    async ancestry(pid) {
      const chain = walkUpOnWindows(pid, get);
      const top = chain.at(-1);
      return top && gitBashProgram.test(top.name) ? [...chain, ...(await throughConsole(top))] : chain;
    },
    named: async (name) => listed((one) => name.test(one.name)),
    async children(pid) {
      const parent = get(pid);
      return listed((one) => one.parent === pid).filter((child) => parent && isParentOf(parent, child));
    },
    // Windows ends a folder with a backslash, which only a drive's root needs.
    cwd: async (pid) => win32.cwd(pid)?.replace(/(?<!:)\\$/, ''),
    async variable(pid, name) {
      const prefix = `${name.toUpperCase()}=`;
      const entries = win32
        .environment(pid)
        ?.replace(/\0\0[^]*/, '')
        .split('\0');
      return entries?.find((entry) => entry.toUpperCase().startsWith(prefix))?.slice(prefix.length);
    },
  };
}
