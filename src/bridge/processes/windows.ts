import { windowsProgram } from '../../agents/home';
import type { ProcessInfo, ProcessTable } from '../../tools/ports/processes';
import { parseObject } from '../../wire/json';
import { walkUp } from './ancestry';
import type { Query } from './macos';

const script =
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8; ' +
  'Get-CimInstance Win32_Process -Property ProcessId,ParentProcessId,Name,CommandLine,CreationDate | ForEach-Object { ' +
  '@{ pid = $_.ProcessId; parent = $_.ParentProcessId; name = $_.Name; line = $_.CommandLine; ' +
  'start = if ($_.CreationDate) { [string]$_.CreationDate.ToFileTimeUtc() } } | ConvertTo-Json -Compress }';

/** As the C runtime does it: backslashes are special only before a quote, where an odd one makes it literal. */
function splitCommandLine(line: string): string[] {
  const words = line.match(/(?:\\[\\"]|"(?:\\[\\"]|[^"])*"?|[^\s"])+/g) ?? [];
  return words.map((word) =>
    word.replace(/(\\*)"/g, (_all, { length }: string) => '\\'.repeat(length >> 1) + '"'.repeat(length % 2)),
  );
}

export function parseCim(output: string): ProcessInfo[] {
  return output.split('\n').flatMap((text) => {
    const { pid, parent, name, line, start } = parseObject(text.trim()) ?? {};
    if (typeof pid !== 'number' || typeof parent !== 'number' || typeof name !== 'string') return [];
    const argv = typeof line === 'string' && line ? splitCommandLine(line) : [name];
    return { pid, parent, name, argv, start: typeof start === 'string' && /^\d+$/.test(start) ? start : '0' };
  });
}

export function windowsProcesses(query: Query): ProcessTable {
  let latest: Promise<ProcessInfo[]> = Promise.resolve([]);
  let waiting: Promise<ProcessInfo[]> | undefined;
  const list = async (): Promise<ProcessInfo[]> => {
    waiting = undefined;
    return parseCim(
      await query(windowsProgram('powershell'), ['-NoProfile', '-NonInteractive', '-Command', script]),
    );
  };
  // A run takes about a second, so questions share one. Never one that is under way: Windows reuses pids
  // quickly, and that list may have another process under the pid that is asked for.
  const snapshot = (): Promise<ProcessInfo[]> => (waiting ??= latest = latest.then(list, list));
  return {
    get: async (pid) => (await snapshot()).find((info) => info.pid === pid),
    async ancestry(pid) {
      const all = await snapshot();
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
