import { type Clock, systemClock } from '../base/clock';
import { until } from '../base/until';
import type { ProcessInfo, ProcessTable } from '../system/processes/table';

const startMs = 3_000;

/**
 * The process that a terminal runs, once it has become that program. Just after its fork it is still a copy
 * of the editor, with no tty, and on macOS it is then node-pty's spawn-helper. Rejects if the system does not answer.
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

/** Why Termspan cannot use a terminal that runs WSL from a window on Windows. Nothing for any other terminal. */
export function wslRefusal({ name, argv }: Pick<ProcessInfo, 'name' | 'argv'>): string | undefined {
  const isLauncher = /^(wsl|ubuntu\d*|debian|kali|opensuse[\w.-]*)\.exe$/i.test(name);
  if (!isLauncher && !/\\(System32|Sysnative|WindowsApps)\\bash\.exe$/i.test(argv[0] ?? '')) return undefined;
  return (
    'This terminal runs WSL, whose programs cannot reach a window on Windows. ' +
    'Run "WSL: Reopen Folder in WSL" and install Termspan there, or choose a Windows terminal profile.'
  );
}
