// Describes a terminal's tab from the records of the agents in it.
import { builtInAgent } from '../../agents/registry';
import { tabText } from '../../base/editor-text';
import type { AgentRecord } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import { looks, markedPhase, waitingSince } from '../../roster/summary';
import type { Terminals, Tracked } from '../../terminals/terminals';
import type { Occupant } from '../../terminals/titles/choose-title';
import type { Tab } from '../ports/terminals';

export function occupantsOf(records: AgentRecord[]): Occupant[] {
  const present = records.filter(({ phase }) => phase !== 'exited' && phase !== 'suspended');
  return present.map((record) => ({
    name: record.name,
    isAgent: record.kind !== undefined,
    mayContest: record.agent !== undefined && !builtInAgent(record.kind),
    process: record.agent,
    title: record.title,
    isChosen: record.titledBy !== 'prompt',
    titledAt: record.titledAt,
    mark: looks[markedPhase(record.phase, waitingSince(record) !== undefined)].mark,
    needsUser: waitingSince(record) !== undefined,
  }));
}

export function tabOf(tracked: Tracked, terminals: Terminals, roster: Roster): Tab {
  const nameOf = ({ id, terminal }: Tracked): string => {
    const title = roster.in(id).find((one) => one.title && terminal.name.includes(tabText(one.title)))?.title;
    return title ?? terminal.name.replace(/^[\p{So}·*]+\s+/u, '');
  };
  const name = nameOf(tracked);
  const namesakes = terminals.host
    .all()
    .flatMap((terminal) => terminals.of(terminal) ?? [])
    .filter((other) => nameOf(other) === name);
  const records = roster.in(tracked.id);
  return {
    name,
    steadyName: records.length > 0 ? records.map((one) => one.title ?? one.name).join() : name,
    pid: tracked.pid,
    namesakes: namesakes.length,
    rank: namesakes.indexOf(tracked) + 1,
  };
}

/**
 * Says where an agent is, to tell it from another of the same name. Tabs are numbered in the order in which
 * they were opened.
 */
export function placeOf(
  { pane, terminal }: Pick<AgentRecord, 'pane' | 'terminal'>,
  terminals: Terminals,
): string | undefined {
  if (pane) return `pane ${pane.id}`;
  const at = terminals.host.all().findIndex((one) => terminals.of(one)?.id === terminal);
  return at === -1 ? undefined : `tab ${at + 1}`;
}
