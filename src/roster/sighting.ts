// Decides which record a process belongs to, and who that process is.
import type { AgentProcess } from '../agents/processes';
import { builtInAgent } from '../agents/registry';
import { isRunning } from '../system/processes/running';
import { startTimeOf } from '../system/processes/start-time';
import { isSameProcess } from '../system/processes/table';
import type { AgentRecord, Identity, Pane } from './record';

/** A process that has called a tool, run a hook or been found in a terminal, and where it runs. */
export interface Sighting {
  name: string;
  cwd?: string;
  terminal?: string;
  pane?: Pane;
  /** No client at all is attached to the tmux session of its pane. */
  isDetached?: boolean;
  /** Absent for a script. */
  agent?: AgentProcess;
}

/** How long an agent may take to start Termspan's server. */
const connectMs = 10_000;

/** The key of the record for this tmux pane, or else for this terminal. */
export function keyOf({ pane, terminal }: Pick<Sighting, 'terminal' | 'pane'>): string {
  return pane ? `${pane.socket}:${pane.id}` : (terminal ?? '');
}

/**
 * What a program does with the record that its terminal or pane already has. It `shares` the record and leaves it
 * as it is, `takesOver` as the record's process, or is another agent and `replaces` the record with a new one.
 */
export function claimOn(
  known: AgentRecord,
  agent: AgentProcess | undefined,
): 'shares' | 'takesOver' | 'replaces' {
  if (known.phase === 'exited') return 'replaces';
  if (!agent || agent.nested || isSameProcess(known.agent, agent.process)) return 'shares';
  // A launch makes its record before there is a process, and a wrapper script is seen before the agent that it starts.
  if (known.agent ? isSameProcess(known.agent, agent.wrapper?.process) : known.kind !== undefined)
    return 'takesOver';
  // Of two live programs in one terminal, the newer has the record, unless it is suspended and the older is back.
  const isOlder = known.agent && Number(agent.process.start) <= Number(known.agent.start);
  return isOlder && known.phase !== 'suspended' && isRunning(known.agent.pid) ? 'shares' : 'replaces';
}

/** `launched` is the record that this process takes over, if there is one. */
export function identityOf(agent: AgentProcess | undefined, now: number, launched?: AgentRecord): Identity {
  const launchedAs = agent?.wrapper?.kind ?? launched?.launchedAs ?? launched?.kind;
  const kind = agent?.kind ?? launchedAs;
  return {
    agent: agent?.process,
    startedAt: agent && startTimeOf(agent.process),
    kind,
    launchedAs: launchedAs === kind || builtInAgent(launchedAs) ? undefined : launchedAs,
    connectBy: builtInAgent(kind) && now + connectMs,
  };
}
