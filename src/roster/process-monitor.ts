import type { Clock } from '../base/clock';
import type { Disposable } from '../base/events';
import type { Pace } from '../base/pace';
import { until } from '../base/until';
import { isRunning } from '../system/processes/running';
import { isSameProcess, livenessOf, type ProcessTable } from '../system/processes/table';
import type { AgentRecord } from './record';
import type { Records } from './reduce';

const pollMs = 2_000;

/**
 * Tells the roster when an agent's process exits, is suspended or continues. It polls, because in tmux, in sh and
 * after a reload no event tells that an agent has ended, and because a single query can fail.
 */
export class ProcessMonitor implements Disposable {
  private timer?: Disposable;

  constructor(
    private readonly roster: Records,
    private readonly parts: { processes: ProcessTable; clock: Clock; pace: Pace },
  ) {}

  /** Starts polling if this record has a live process. Polling stops by itself once no record has one. */
  watch(record: AgentRecord): void {
    if (hasLiveProcess(record)) this.timer ??= this.pollLater();
  }

  async check(key: string, waitMs = 0): Promise<void> {
    const { roster } = this;
    const { processes, clock } = this.parts;
    const { agent, phase } = roster.get(key) ?? {};
    if (!agent || phase === 'exited') return;
    const isGone = await until(
      async () => (await livenessOf(processes, agent)) === 'gone',
      waitMs,
      200,
      clock,
    );
    const info = isGone ? undefined : await processes.get(agent.pid).catch(() => undefined);
    if (!isSameProcess(roster.get(key)?.agent, agent)) return;
    if (isGone) roster.dispatch(key, { type: 'exited' });
    else if (info) roster.dispatch(key, { type: info.stopped ? 'suspended' : 'continued' });
  }

  dispose(): void {
    this.timer?.dispose();
  }

  private pollLater(): Disposable {
    return this.parts.pace.after(pollMs, () => this.poll());
  }

  private poll(): void {
    const live = this.roster.all().filter(hasLiveProcess);
    for (const { key, agent, phase } of live)
      if (phase === 'suspended' || !isRunning(agent?.pid ?? 0)) void this.check(key);
    this.timer = live.length > 0 ? this.pollLater() : undefined;
  }
}

function hasLiveProcess({ agent, phase }: AgentRecord): boolean {
  return Boolean(agent) && phase !== 'exited';
}
