import type { ProcessInfo, ProcessTable } from '../../tools/ports/processes';
import { parseObject } from '../../wire/json';
import { walkUp } from './ancestry';
import type { Query } from './macos';

const script =
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8; Get-CimInstance Win32_Process | ForEach-Object { ' +
  '@{ pid = $_.ProcessId; parent = $_.ParentProcessId; name = $_.Name; line = $_.CommandLine; ' +
  'start = if ($_.CreationDate) { [string]$_.CreationDate.ToFileTimeUtc() } } | ConvertTo-Json -Compress }';

export function parseCim(output: string): ProcessInfo[] {
  return output.split('\n').flatMap((text) => {
    const { pid, parent, name, line, start } = parseObject(text.trim()) ?? {};
    if (typeof pid !== 'number' || typeof parent !== 'number' || typeof name !== 'string') return [];
    const words = (typeof line === 'string' ? line : name).match(/(?:"[^"]*"|[^\s"])+/g) ?? [];
    const argv = words.map((word) => word.replaceAll('"', ''));
    return { pid, parent, name, argv, start: typeof start === 'string' && /^\d+$/.test(start) ? start : '0' };
  });
}

export function windowsProcesses(query: Query): ProcessTable {
  // PowerShell takes about half a second to start, so simultaneous questions share one run.
  let running: Promise<ProcessInfo[]> | undefined;
  const list = async (): Promise<ProcessInfo[]> =>
    parseCim(await query('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script]));
  const snapshot = (): Promise<ProcessInfo[]> => (running ??= list().finally(() => (running = undefined)));
  const holding = async (pid: number): Promise<ProcessInfo[]> => {
    const joined = running !== undefined;
    const all = await snapshot();
    return joined && !all.some((info) => info.pid === pid) ? snapshot() : all;
  };
  return {
    get: async (pid) => (await holding(pid)).find((info) => info.pid === pid),
    async ancestry(pid) {
      const all = await holding(pid);
      // Windows keeps the pid of a parent that has exited, and reuses it: a parent is never the younger.
      return walkUp(pid, (wanted, child) =>
        all.find((info) => info.pid === wanted && (!child || BigInt(info.start) <= BigInt(child.start))),
      );
    },
    named: async (name) => (await snapshot()).filter((info) => name.test(info.name)),
    cwd: async () => undefined,
    variable: async () => undefined,
  };
}
