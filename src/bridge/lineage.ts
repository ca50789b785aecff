import type { AgentDefinition } from '../agents/definition';
import { recognize } from '../agents/known';
import type { ProcessInfo, ProcessTable } from '../system/processes/table';
import { shellOf } from '../system/shells';
import type { Caller } from '../tools/ports/caller';

/** A process and those of its ancestors that say something about its terminal. */
export interface Lineage {
  /** Empty if the process table cannot be read. */
  chain: ProcessInfo[];
  /** The ancestor where the walk stopped, since what started it has nothing to do with the caller. */
  tmuxServer?: ProcessInfo;
  daemonOf?: AgentDefinition;
}

export async function lineageOf(pid: number, processes: ProcessTable): Promise<Lineage> {
  const ancestry = await processes.ancestry(pid).catch(() => []);
  for (const [index, info] of ancestry.entries()) {
    if (index === 0) continue;
    const chain = (): ProcessInfo[] => ancestry.slice(0, index);
    // A tmux client has no children, so an ancestor of this name is a server.
    if (/^tmux\b/.test(info.name)) return { chain: chain(), tmuxServer: info };
    const agent = recognize(info.argv);
    if (agent?.isDaemon?.(info.argv)) return { chain: chain(), daemonOf: agent };
    // An editor that was started from a terminal does not belong to that terminal.
    if (/ --type=(ptyHost|extensionHost|utility)\b/.test(info.argv.join(' '))) return { chain: chain() };
  }
  return { chain: ancestry };
}

/**
 * Whether a program such as GNU screen, dtach or zellij stands between the caller and its terminal. Its
 * server descends from the client that started it only until that client detaches.
 */
export function crossesTty(chain: ProcessInfo[]): boolean {
  return new Set(chain.flatMap(({ tty }) => tty ?? [])).size > 1;
}

/** The nearest known agent in `chain`. An MCP client that is none of those is the nearest other program. */
export function agentIn(chain: ProcessInfo[], anyProgram: boolean): Caller['agent'] {
  const kinds = chain.map((info) => recognize(info.argv)?.id);
  const known = kinds.findIndex(Boolean);
  const program = chain.findIndex((info, index) => index > 0 && !shellOf(info.name));
  const index = known === -1 && anyProgram ? program : known;
  // Codex and Gemini each run as a launcher with a child. The launcher stands for both.
  let outermost = index;
  while (known !== -1 && kinds[outermost + 1] === kinds[index]) outermost++;
  const info = chain[outermost];
  if (!info) return undefined;
  const nested = known !== -1 && kinds.slice(outermost + 1).some(Boolean);
  return { kind: kinds[index], process: { pid: info.pid, start: info.start }, nested };
}
