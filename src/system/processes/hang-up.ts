import { until } from '../../base/until';
import { isSameProcess, livenessOf, type ProcessRef, type ProcessTable } from './table';

const graceMs = 3_000;

/**
 * Ends a process and its job with SIGHUP, as the closing of their terminal would. A process that is stuck
 * writing to a terminal that nothing reads cannot act on that signal, so SIGKILL follows. Rejects if the
 * process has not ended even then.
 */
export async function hangUp(processes: ProcessTable, target: ProcessRef): Promise<void> {
  const hasGone = async (): Promise<boolean> => (await livenessOf(processes, target)) === 'gone';
  for (const signal of ['SIGHUP', 'SIGKILL']) {
    const info = await processes.get(target.pid);
    if (!isSameProcess(info, target)) return;
    const group = info?.group ?? 0;
    // kill(0) would signal our own group, and kill(-1) every process.
    if (group <= 1) break;
    process.kill(-group, signal);
    if (signal === 'SIGHUP' && info?.stopped) process.kill(-group, 'SIGCONT');
    if (await until(hasGone, graceMs, 50)) return;
  }
  throw new Error(`Its old process, ${target.pid}, still runs. End that, and try again.`);
}
