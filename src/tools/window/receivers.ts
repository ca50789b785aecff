// Finds the agent that would receive keys that are typed into a terminal or a pane, and its state.
import { agentUnder } from '../../agents/processes';
import type { Registry } from '../../agents/registry';
import type { AgentRecord } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import { foremost, looks } from '../../roster/summary';
import { foregroundOf } from '../../system/processes/foreground';
import type { TerminalActivity } from '../../terminals/running/activity';
import type { Terminals, Tracked } from '../../terminals/terminals';
import type { PaneRef } from '../ports/caller';
import type { Receiver, ReceiverState } from './key-rules';

export interface ReceiverParts {
  terminals: Terminals;
  roster: Roster;
  activity: TerminalActivity;
  registry(): Registry;
  isShown(pane: PaneRef): Promise<boolean>;
}

/** The agent that keys are meant for. It has no record if the user has dismissed its row. */
export type ReceivingAgent = Receiver & { name: string; record?: AgentRecord };

/** The agent in a terminal, with its current state. Returns undefined if keys would go to another program. */
export async function agentInTerminal(
  tracked: Tracked,
  parts: ReceiverParts,
): Promise<ReceivingAgent | undefined> {
  const inPanes = parts.roster.in(tracked.id).filter(({ pane, kind }) => pane && kind);
  for (const { key, pane } of inPanes)
    if (pane && (await parts.isShown(pane))) return receiverOf(await current(key, parts), parts);
  const hidden = foremost(inPanes);
  if (hidden) return { name: hidden.name, record: hidden, state: 'hidden', mayHoldDraft: false };
  return agentAt(tracked.pid, tracked.id, parts);
}

/**
 * The agent in the foreground of the terminal or pane whose process is `pid`. `key` is the key that its
 * record would have in the roster.
 */
export async function agentAt(
  pid: number,
  key: string,
  parts: ReceiverParts,
): Promise<ReceivingAgent | undefined> {
  const { processes } = parts.terminals;
  const record = await current(key, parts);
  const { program, process: leader } = await foregroundOf(processes, pid);
  if (record?.kind && record.phase !== 'exited') {
    const receiver = receiverOf(record, parts);
    // If the shell is in the foreground, the agent is suspended, whatever its status files say.
    return receiver && program === undefined && !record.expected
      ? { ...receiver, state: 'suspended' }
      : receiver;
  }
  const registry = parts.registry();
  const found = leader && (await agentUnder(leader, processes, registry.agents)).agent;
  const name = registry.get(found?.kind)?.title;
  if (name) return { name, state: 'unknown', mayHoldDraft: true };
  return record?.kind && program === undefined ? receiverOf(record, parts) : undefined;
}

async function current(key: string, { roster }: ReceiverParts): Promise<AgentRecord | undefined> {
  await roster.checkProcess(key);
  return roster.refresh(key);
}

function receiverOf(
  record: AgentRecord | undefined,
  { terminals, activity }: ReceiverParts,
): ReceivingAgent | undefined {
  if (!record) return undefined;
  const tracked = terminals.get(record.terminal);
  const activeAt = (tracked && activity.lastActive(tracked)) ?? -Infinity;
  return {
    name: record.name,
    record,
    state: stateOf(record),
    mayHoldDraft: activeAt > lastPromptOf(record),
  };
}

export function lastPromptOf({ toldAt, evidence }: AgentRecord): number {
  return Math.max(toldAt.prompt ?? 0, evidence.turnBeganAt ?? 0);
}

function stateOf({ phase, expected, evidence }: AgentRecord): ReceiverState {
  if (phase === 'suspended' || phase === 'exited') return phase;
  // In one of the agent's menus, as at a request, Enter would choose something.
  if (phase === 'needs_you' || evidence.activity?.is === 'inMenu') return 'asking';
  if (phase === 'working') return phase;
  if (looks[phase].state !== 'done') return 'unknown';
  return expected ? 'working' : 'idle';
}
