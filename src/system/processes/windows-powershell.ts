import { parseObject } from '../../base/json';
import { windowsProgram } from '../platform';
import { isParentOf, walkUpOnWindows } from './ancestry';
import type { Query } from './query';
import type { ProcessInfo, ProcessTable } from './table';
import { splitCommandLine } from './windows-command-line';

const script =
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8; ' +
  'Get-CimInstance Win32_Process -Property ProcessId,ParentProcessId,Name,CommandLine,CreationDate | ForEach-Object { ' +
  '@{ pid = $_.ProcessId; parent = $_.ParentProcessId; name = $_.Name; line = $_.CommandLine; ' +
  'start = if ($_.CreationDate) { [string]$_.CreationDate.ToFileTimeUtc() } } | ConvertTo-Json -Compress }';

export function parseCim(output: string): ProcessInfo[] {
  return output.split('\n').flatMap((text) => {
    const { pid, parent, name, line, start } = parseObject(text.trim()) ?? {};
    if (typeof pid !== 'number' || typeof parent !== 'number' || typeof name !== 'string') return [];
    const argv = typeof line === 'string' && line ? splitCommandLine(line) : [name];
    return { pid, parent, name, argv, start: typeof start === 'string' && /^\d+$/.test(start) ? start : '0' };
  });
}

/** The process table for Windows when the native module does not load. */
export function powerShellProcesses(query: Query): ProcessTable {
  let latest: Promise<ProcessInfo[]> = Promise.resolve([]);
  let waiting: Promise<ProcessInfo[]> | undefined;
  const list = async (): Promise<ProcessInfo[]> => {
    waiting = undefined;
    const args = ['-NoProfile', '-NonInteractive', '-Command', script];
    const all = parseCim(await query(windowsProgram('powershell'), args));
    if (all.length === 0) throw new Error('PowerShell listed no processes.');
    return all;
  };
  // A run takes about a second, so queries share the next run. They never join one that is under way: Windows
  // reuses pids quickly, and that run's list may have an earlier process under the pid that is asked for.
  const snapshot = (): Promise<ProcessInfo[]> => {
    if (!waiting) {
      latest = latest.then(list, list);
      waiting = latest;
    }
    return waiting;
  };
  return {
    get: async (pid) => (await snapshot()).find((info) => info.pid === pid),
    async ancestry(pid) {
      const all = await snapshot();
      return walkUpOnWindows(pid, (wanted) => all.find((info) => info.pid === wanted));
    },
    async children(pid) {
      const all = await snapshot();
      const parent = all.find((info) => info.pid === pid);
      return all.filter((info) => parent && isParentOf(parent, info));
    },
    named: async (name) => (await snapshot()).filter((info) => name.test(info.name)),
    cwd: async () => undefined,
    variable: async () => undefined,
  };
}
