// Turns what the bridge and the terminals hear into events for the roster.
import { builtInAgent } from '../agents/registry';
import type { Facts, Report } from '../agents/report';
import { isSameProcess } from '../system/processes/table';
import type { HookEvent } from './missed-hooks';
import type { AgentRecord } from './record';
import type { Roster } from './roster';
import type { Sighting } from './sighting';

/** `listed` means that the caller asked for the list of tools. */
export type ConnectionEvent = 'connected' | 'listed' | 'called' | 'disconnected';

/** What a program says about itself in its terminal: its title, or the fields of a state sequence. */
export type Output = { title: string } | { status: Record<string, string> };

/** How long an agent may take to end after it has closed its connection. */
const exitMs = 3_000;

/**
 * Whether the record is about the caller's own agent. A nested agent, which another has started in its terminal, shares
 * that agent's record but must not change its state.
 */
function isOwn(record: AgentRecord | undefined, { agent }: Sighting): record is AgentRecord {
  return record !== undefined && agent?.nested === false && isSameProcess(record.agent, agent.process);
}

/** `conversation` is the id that the agent gave with its call. */
export async function takeConnection(
  roster: Roster,
  caller: Sighting & { conversation?: string },
  event: ConnectionEvent,
  now: number,
): Promise<void> {
  if (event === 'disconnected') {
    // A closed connection alone proves nothing: agents restart their servers.
    for (const { key, agent } of roster.all())
      if (isSameProcess(agent, caller.agent?.process)) void roster.checkProcess(key, exitMs);
    return;
  }
  // A script gets a record only when it has something to put there.
  const record = event === 'listed' ? roster.find(caller) : caller.agent && (await roster.enter(caller));
  if (!isOwn(record, caller)) return;
  if (event === 'listed') return roster.listed(record.key);
  if (event === 'called') roster.called(record.key);
  roster.dispatch(record.key, { type: 'connected', name: event === 'called' ? caller.name : undefined });
  // An agent's subagents call with ids of their own, so only the first id counts.
  if (caller.conversation && !record.conversation) {
    const reports: Report[] = [{ source: 'call', at: now, conversation: caller.conversation }];
    roster.dispatch(record.key, { type: 'reported', reports });
    void roster.refresh(record.key);
  }
}

export async function takeHook(
  roster: Roster,
  caller: Sighting,
  kind: unknown,
  { at, input }: HookEvent,
): Promise<void> {
  const facts = builtInAgent(kind)?.observe?.hook?.(input);
  if (!facts || caller.agent?.nested) return;
  const record = await roster.enter(caller);
  // Copilot and others can run hooks that were written for Claude Code.
  const isFromRecordsAgent = isOwn(record, caller) ? record.kind === kind : !caller.agent;
  if (!record || !isFromRecordsAgent) return;
  // The agent's transcript may say that this turn has in fact failed.
  if (facts.turn === 'finished') await roster.refresh(record.key);
  roster.dispatch(record.key, { type: 'reported', reports: [{ ...facts, source: 'hook', at }] });
}

/** The record of the agent that waits for this hook before it begins a turn, if any does. */
export async function agentAwaitingHook(
  roster: Roster,
  caller: Sighting,
  kind: unknown,
  { hook_event_name: event, agent_id: subagent }: HookEvent['input'],
): Promise<AgentRecord | undefined> {
  if (!event || event !== builtInAgent(kind)?.observe?.heldAt || subagent || caller.agent?.nested !== false)
    return undefined;
  const record = await roster.enter(caller);
  return isOwn(record, caller) && record.kind === kind ? record : undefined;
}

/** Takes the titles and state sequences that an agent has written, which may come many at once. */
export function takeOutput(roster: Roster, key: string, output: Output[], now: number): void {
  const record = roster.get(key);
  const observe = builtInAgent(record?.kind)?.observe;
  if (!record || !observe) return;
  const { activity } = record.evidence;
  let before = activity?.source === 'title' ? activity.is : undefined;
  const reports: Report[] = [];
  for (const one of output) {
    const facts: Facts | undefined =
      'title' in one ? observe.title?.(one.title, before) : observe.sequence?.(one.status);
    if ('status' in one) {
      if (facts) reports.push({ ...facts, source: 'sequence', at: now });
    } else if (facts?.activity && facts.activity !== before) {
      // A spinner repeats itself ten times a second, and a pane's title is read again and again.
      before = facts.activity;
      reports.push({ ...facts, source: 'title', at: now });
    }
  }
  if (reports.length === 0) return;
  roster.dispatch(key, { type: 'reported', reports });
  // The output gives only the state. The agent's files have the text: the prompt, the request, the answer or the
  // reason.
  void roster.refresh(key);
}
