import { type Clock, systemClock } from '../base/clock';
import { until } from '../base/until';
import type { ProcessInfo, ProcessTable } from '../system/processes/table';

const startMs = 3_000;

/**
 * The process that a terminal runs, once it has started its program. Just after its fork, the process is still
 * a copy of the editor and has no tty. On macOS it next becomes node-pty's spawn-helper, and only then the
 * shell. Rejects if the system does not answer.
 */
export async function terminalProcess(
  processes: ProcessTable,
  pid: number,
  clock: Clock = systemClock,
): Promise<ProcessInfo | undefined> {
  let info: ProcessInfo | undefined;
  const hasStarted = async (): Promise<boolean> => {
    info = await processes.get(pid);
    return !info?.forked && info?.name !== 'spawn-helper';
  };
  if (!(await until(hasStarted, startMs, 10, clock))) throw new Error(`Process ${pid} is still starting.`);
  return info;
}

/**
 * If a window on Windows has a terminal that runs WSL, says why Termspan cannot use it. Otherwise gives
 * undefined.
 */
export function wslRefusal({ name, argv }: Pick<ProcessInfo, 'name' | 'argv'>): string | undefined {
  const isLauncher = /^(wsl|ubuntu\d*|debian|kali|opensuse[\w.-]*)\.exe$/i.test(name);
  if (!isLauncher && !/\\(System32|Sysnative|WindowsApps)\\bash\.exe$/i.test(argv[0] ?? '')) return undefined;
  return (
    'This terminal runs WSL, whose programs cannot reach a window on Windows. ' +
    'Run "WSL: Reopen Folder in WSL" and install Termspan there, or choose a Windows terminal profile.'
  );
}
