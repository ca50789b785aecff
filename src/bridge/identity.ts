import type { ProcessInfo, ProcessTable } from '../system/processes/table';
import type { Tmux } from '../tmux/tmux';
import type { PaneRef, TerminalProcess } from '../tools/ports/caller';
import type { Welcome } from '../wire/handshake';
import { type Lineage, lineageOf } from './lineage';
import { clientsOf } from './panes';

export interface CallerLocation extends Welcome {
  terminal?: string;
  isDetached?: boolean;
  /** The processes from the caller up to its terminal or pane. */
  chain: ProcessInfo[];
}

export interface Surroundings {
  processes: ProcessTable;
  terminals(): TerminalProcess[];
  /** Whether this window has the row of the agent in this pane. */
  keeps?(pane: PaneRef): boolean;
}

/**
 * The weakest claim, for when the process table cannot be read. With it, a lone window serves the tools that need no
 * terminal, while two windows tie and neither serves.
 */
const blindClaim = { distance: Number.MAX_SAFE_INTEGER, activity: 0 };

/** Finds a caller's terminal in this window. A wrong tab is worse than none, so nothing is guessed. */
export async function locate(
  lineage: Lineage,
  around: Surroundings,
  inside?: { pane: PaneRef; tmux: Tmux },
): Promise<CallerLocation> {
  const { chain } = lineage;
  if (chain.length === 0) return { claim: blindClaim, chain };
  const direct = terminalAbove(chain, around);
  if (direct) return direct;
  const clients = inside ? await clientsOf(inside.pane, inside.tmux) : [];
  for (const { pid, activity } of clients) {
    const terminal = await terminalOf(pid, around);
    // Every window gives the same distance, so the one where the user was last active wins.
    if (terminal) return { claim: { distance: chain.length, activity }, terminal, chain };
  }
  const isDetached = inside && clients.length === 0;
  // A detached session stays with the window that had it last.
  if (isDetached && around.keeps?.(inside.pane))
    return { claim: { distance: chain.length, activity: 0 }, isDetached, chain };
  return { claim: null, standby: Boolean(lineage.tmuxServer ?? lineage.daemonOf), isDetached, chain };
}

/** The terminal of this window that a process runs in directly, with no tmux server between. */
export async function terminalOf(pid: number, around: Surroundings): Promise<string | undefined> {
  return terminalAbove((await lineageOf(pid, around.processes)).chain, around)?.terminal;
}

function terminalAbove(chain: ProcessInfo[], around: Surroundings): CallerLocation | undefined {
  const terminals = around.terminals();
  for (const [distance, { pid, start }] of chain.entries()) {
    const terminal = terminals.find((known) => known.pid === pid && known.start === start);
    if (terminal)
      return {
        claim: { distance, activity: terminal.since },
        terminal: terminal.id,
        chain: chain.slice(0, distance + 1),
      };
  }
  return undefined;
}
