import { basename, dirname } from 'node:path/win32';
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

/**
 * Calls into Windows. Each gives undefined for a process that is gone or hidden, and throws if Windows fails to
 * answer.
 */
export interface Win32 {
  describe(pid: number): WindowsProcess | undefined;
  list(): ListedProcess[];
  cwd(pid: number): string | undefined;
  /** NAME=VALUE entries, each ended by a NUL. */
  environment(pid: number): string | undefined;
}

/** Git Bash starts each of its own programs from a copy of the shell that then exits, which leaves them orphans. */
const gitBashProgram = /^(sh|bash|dash|zsh|env)\.exe$/i;
const maxRemembered = 100;

const isOlder = (a: ProcessInfo, b: ProcessInfo): boolean => BigInt(a.start) < BigInt(b.start);

/** `consoleOf` lists the processes that share a console with the one given. */
export function windowsProcesses(win32: Win32, consoleOf: (pid: number) => Promise<number[]>): ProcessTable {
  const get = (pid: number): ProcessInfo | undefined => {
    const found = win32.describe(pid);
    if (!found) return undefined;
    const name = basename(found.image);
    return {
      pid,
      parent: found.parent,
      // The time is cut to whole microseconds, as PowerShell gives it, so that a stored start time matches
      // whichever table is in use.
      start: String(found.created - (found.created % 10n)),
      name,
      argv: found.commandLine ? splitCommandLine(found.commandLine) : [name],
    };
  };
  const described = (listed: ListedProcess[]): ProcessInfo[] => listed.flatMap(({ pid }) => get(pid) ?? []);

  // Results are cached: listing a console takes a helper process, and an agent's hooks all ask about the same orphan.
  const consoles = new Map<string, number[]>();
  const consoleMates = async (orphan: ProcessInfo): Promise<number[]> => {
    const key = `${orphan.pid}-${orphan.start}`;
    const pids = consoles.get(key) ?? (await consoleOf(orphan.pid).catch(() => undefined));
    if (consoles.size >= maxRemembered) consoles.clear();
    if (pids) consoles.set(key, pids);
    return pids ?? [];
  };
  /** The ancestry of the oldest process in an orphan's console, which is the one that its terminal started. */
  const throughConsole = async (orphan: ProcessInfo): Promise<ProcessInfo[]> => {
    const [oldest] = (await consoleMates(orphan))
      .flatMap((pid) => get(pid) ?? [])
      .filter((mate) => isOlder(mate, orphan))
      .sort((a, b) => (isOlder(a, b) ? -1 : 1));
    return oldest ? walkUpOnWindows(oldest.pid, get) : [];
  };
  /**
   * The orphans that count as this Git Bash's children: programs from the shell's own folder that run in its
   * console.
   */
  const orphansOf = async (shell: ProcessInfo, all: ListedProcess[]): Promise<ProcessInfo[]> => {
    const folderOf = (pid: number): string => dirname(win32.describe(pid)?.image ?? '');
    const pids = new Set(all.map(({ pid }) => pid));
    const found: ProcessInfo[] = [];
    for (const info of described(all.filter(({ parent }) => !pids.has(parent)))) {
      const isCandidate = isOlder(shell, info) && folderOf(info.pid) === folderOf(shell.pid);
      if (isCandidate && (await consoleMates(info)).includes(shell.pid)) found.push(info);
    }
    return found;
  };

  return {
    get: async (pid) => get(pid),
    async ancestry(pid) {
      const chain = walkUpOnWindows(pid, get);
      const top = chain.at(-1);
      return top && gitBashProgram.test(top.name) ? [...chain, ...(await throughConsole(top))] : chain;
    },
    named: async (name) => described(win32.list().filter((one) => name.test(one.name))),
    async children(pid) {
      const parent = get(pid);
      if (!parent) return [];
      const all = win32.list();
      const own = described(all.filter((one) => one.parent === pid)).filter((child) =>
        isParentOf(parent, child),
      );
      return gitBashProgram.test(parent.name) ? [...own, ...(await orphansOf(parent, all))] : own;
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
