import type { PaneRef, TerminalProcess } from '../tools/ports/caller';
import type { ProcessInfo } from '../tools/ports/processes';
import type { Welcome } from '../wire/handshake';
import type { Lineage } from './lineage';

export interface Whereabouts extends Welcome {
  terminal?: string;
  pane?: PaneRef;
  /** The processes from the caller up to its terminal or pane. */
  chain: ProcessInfo[];
}

export interface Surroundings {
  terminals(): TerminalProcess[];
}

/** With no process table, a lone window serves the tools that need no terminal. Two windows tie. */
const blindClaim = { distance: Number.MAX_SAFE_INTEGER, activity: 0 };

/** Finds a caller's terminal in this window. A wrong tab is worse than none, so nothing is guessed. */
export async function locate(lineage: Lineage, around: Surroundings): Promise<Whereabouts> {
  const { chain } = lineage;
  if (chain.length === 0) return { claim: blindClaim, chain };
  const terminals = around.terminals();
  for (const [distance, { pid, start }] of chain.entries()) {
    const terminal = terminals.find((known) => known.pid === pid && known.start === start);
    if (!terminal) continue;
    return {
      claim: { distance, activity: terminal.since },
      terminal: terminal.id,
      chain: chain.slice(0, distance + 1),
    };
  }
  return { claim: null, standby: Boolean(lineage.tmuxServer ?? lineage.daemonOf), chain };
}
