import type { Adapter } from '../agents/adapter';
import { recognise } from '../agents/recognise';
import type { ProcessInfo, ProcessTable } from '../system/processes/table';

/** A process and those of its ancestors that say something about its terminal. */
export interface Lineage {
  /** Empty if the process table cannot be read. */
  chain: ProcessInfo[];
  /** Set if the walk stopped at a tmux server. Whatever started that server has nothing to do with the caller. */
  tmuxServer?: ProcessInfo;
  /** Set if the walk stopped, for the same reason, at this agent's shared daemon. */
  daemonOf?: Adapter;
}

export async function lineageOf(pid: number, processes: ProcessTable): Promise<Lineage> {
  const ancestry = await processes.ancestry(pid).catch(() => []);
  for (const [index, info] of ancestry.entries()) {
    if (index === 0) continue;
    const chain = (): ProcessInfo[] => ancestry.slice(0, index);
    // A tmux client has no children, so an ancestor of this name is a server.
    if (/^tmux\b/.test(info.name)) return { chain: chain(), tmuxServer: info };
    const agent = recognise(info.argv);
    if (agent?.recognise.isDaemon?.(info.argv)) return { chain: chain(), daemonOf: agent };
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
