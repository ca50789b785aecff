import { agentUnder } from '../../agents/processes';
import type { Registry } from '../../agents/registry';
import type { AgentRecord } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import { foremost, looks } from '../../roster/summary';
import { foregroundOf } from '../../system/processes/foreground';
import type { TerminalActivity } from '../../terminals/running/activity';
import type { Terminals, Tracked } from '../../terminals/terminals';
import type { PaneRef } from '../ports/caller';
import type { Receiver, Standing } from './key-rules';

export interface ReceiverParts {
  terminals: Terminals;
  roster: Roster;
  activity: TerminalActivity;
  registry(): Registry;
  isShown(pane: PaneRef): Promise<boolean>;
}

/** An agent that keys are meant for. One whose row was dismissed has no record. */
export type Addressee = Receiver & { name: string; record?: AgentRecord };

/** The agent in a terminal, as it stands now. Nothing if keys would go to another program. */
export async function agentInTerminal(
  tracked: Tracked,
  parts: ReceiverParts,
): Promise<Addressee | undefined> {
  const inPanes = parts.roster.in(tracked.id).filter(({ pane, kind }) => pane && kind);
  for (const { key, pane } of inPanes)
    if (pane && (await parts.isShown(pane))) return addresseeOf(await current(key, parts), parts);
  const hidden = foremost(inPanes);
  if (hidden) return { name: hidden.name, record: hidden, standing: 'hidden', mayHoldDraft: false };
  return agentAt(tracked.pid, tracked.id, parts);
}

/** The agent in the foreground of the terminal or pane whose process is `pid`, and whose row would have this key. */
export async function agentAt(
  pid: number,
  key: string,
  parts: ReceiverParts,
): Promise<Addressee | undefined> {
  const { processes } = parts.terminals;
  const record = await current(key, parts);
  const { program, process: leader } = await foregroundOf(processes, pid);
  if (record?.kind && record.phase !== 'exited') {
    const addressee = addresseeOf(record, parts);
    // Its shell has the keyboard, whatever its files say.
    return addressee && program === undefined && !record.expected
      ? { ...addressee, standing: 'suspended' }
      : addressee;
  }
  const registry = parts.registry();
  const found = leader && (await agentUnder(leader, processes, registry.agents)).agent;
  const name = registry.get(found?.kind)?.title;
  if (name) return { name, standing: 'unknown', mayHoldDraft: true };
  return record?.kind && program === undefined ? addresseeOf(record, parts) : undefined;
}

async function current(key: string, { roster }: ReceiverParts): Promise<AgentRecord | undefined> {
  await roster.checkProcess(key);
  return roster.refresh(key);
}

function addresseeOf(
  record: AgentRecord | undefined,
  { terminals, activity }: ReceiverParts,
): Addressee | undefined {
  if (!record) return undefined;
  const tracked = terminals.get(record.terminal);
  const activeAt = (tracked && activity.lastActive(tracked)) ?? -Infinity;
  return {
    name: record.name,
    record,
    standing: standingOf(record),
    mayHoldDraft: activeAt > lastPromptOf(record),
  };
}

export function lastPromptOf({ toldAt, evidence }: AgentRecord): number {
  return Math.max(toldAt.prompt ?? 0, evidence.turnBeganAt ?? 0);
}

function standingOf({ phase, expected, evidence }: AgentRecord): Standing {
  if (phase === 'suspended' || phase === 'exited') return phase;
  // In one of its menus, as in a request, Enter would choose something.
  if (phase === 'needs_you' || evidence.activity?.is === 'inMenu') return 'asking';
  if (phase === 'working') return phase;
  if (looks[phase].state !== 'done') return 'unknown';
  return expected ? 'working' : 'idle';
}
