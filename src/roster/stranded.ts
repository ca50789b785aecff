// On Linux the editor leaks a terminal's descriptor to later terminals. A tmux server started in one of those keeps
// the terminal open through a crash, so its agent lives on where nothing shows it.
import { startTimeOf } from '../system/processes/start-time';
import { isSameProcess, livenessOf, type ProcessRef, type ProcessTable } from '../system/processes/table';

/** Whether the agent, which was stored at the time `at`, still runs in a terminal of an editor that has died. */
export async function isStranded(
  processes: ProcessTable,
  { agent, ptyHost, at }: { agent: ProcessRef; ptyHost?: ProcessRef; at: number },
): Promise<boolean> {
  // Linux counts start times from boot, so after a reboot another process may have the same pid and start time.
  if (!ptyHost || startTimeOf(agent) > at + 1_000) return false;
  const info = await processes.get(agent.pid).catch(() => undefined);
  // An agent that has lost its terminal and still runs was meant to outlive it, as by disown.
  if (!isSameProcess(info, agent) || !info?.tty) return false;
  return (await livenessOf(processes, ptyHost)) === 'gone';
}
