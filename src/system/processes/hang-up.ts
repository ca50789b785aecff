import type { Clock } from '../../base/clock';
import { until } from '../../base/until';
import { isSameProcess, livenessOf, type ProcessRef, type ProcessTable } from './table';

const endsWithinMs = 5_000;

/** Sends a process and its job the signals that the closing of their terminal would. False if it does not end. */
export async function hangUp(processes: ProcessTable, target: ProcessRef, clock?: Clock): Promise<boolean> {
  const info = await processes.get(target.pid);
  if (!isSameProcess(info, target)) return true;
  const group = info?.group ?? 0;
  // To kill(), the groups 0 and 1 mean this process's own and all processes.
  if (group <= 1) return false;
  process.kill(-group, 'SIGHUP');
  if (info?.stopped) process.kill(-group, 'SIGCONT');
  return until(async () => (await livenessOf(processes, target)) === 'gone', endsWithinMs, 50, clock);
}
