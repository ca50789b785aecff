import { isAbsolute, resolve } from 'node:path';
import type { ProcessTable } from '../system/processes/table';
import type { Socket, Tmux } from '../tmux/tmux';
import type { PaneRef } from '../tools/ports/caller';
import type { Lineage } from './lineage';

/**
 * The pane whose process is among a caller's ancestors. A socket from a variable or a flag is only a hint, and counts
 * once the server behind it proves to be the caller's.
 */
export async function paneOf(
  { chain, tmuxServer }: Lineage,
  processes: ProcessTable,
  tmux: Tmux,
): Promise<PaneRef | undefined> {
  if (!tmuxServer) return undefined;
  for await (const socket of likelySockets(chain.map(({ pid }) => pid).reverse(), tmuxServer, processes)) {
    const panes = await tmux
      .at(socket)
      .list(['list-panes', '-a'], ['pid', 'socket_path', 'pane_id', 'pane_pid'])
      .catch(() => []);
    if (Number(panes[0]?.pid) !== tmuxServer.pid) continue;
    const pane = panes.find(({ pane_pid }) => Number(pane_pid) === chain.at(-1)?.pid);
    return pane && { socket: pane.socket_path, id: pane.pane_id };
  }
  return undefined;
}

/**
 * The sockets to try. An agent may remove TMUX from its children's environment, but the pane's own process started with
 * it. The last resort is the socket that the server's flags name.
 */
async function* likelySockets(
  pids: number[],
  server: { pid: number; argv: string[] },
  processes: ProcessTable,
): AsyncGenerator<Socket> {
  for (const pid of pids) {
    const [, path, owner] = /^(.+),(\d+),-?\d+$/.exec((await processes.variable(pid, 'TMUX')) ?? '') ?? [];
    if (Number(owner) === server.pid) yield { path };
  }
  yield await socketNamedBy(server, processes);
}

/** The socket that a tmux client's or server's own flags and environment name. */
export async function socketNamedBy(
  { pid, argv }: { pid: number; argv: string[] },
  processes: ProcessTable,
): Promise<Socket> {
  const value = (letter: string): string | undefined =>
    new RegExp(`\0-[2CDNluv]*${letter}\0?([^\0]+)`).exec(argv.join('\0'))?.[1];
  const path = value('S');
  if (path) return { path: isAbsolute(path) ? path : resolve((await processes.cwd(pid)) ?? '', path) };
  const folder = `${(await processes.variable(pid, 'TMUX_TMPDIR')) ?? '/tmp'}/tmux-${process.getuid?.()}`;
  return { path: `${folder}/${value('L') ?? 'default'}` };
}

/** The clients that are attached to a session with this pane, the most recently active first. */
export async function clientsOf(pane: PaneRef, tmux: Tmux): Promise<{ pid: number; activity: number }[]> {
  // W: and P: loop over the windows and panes of each client's session.
  const panes = 'W:#{P:#{pane_id} }';
  const clients = await tmux
    .at({ path: pane.socket })
    .list(['list-clients'], ['client_pid', 'client_activity', panes])
    .catch(() => []);
  return clients
    .filter((client) => client[panes].split(' ').includes(pane.id))
    .map(({ client_pid, client_activity }) => ({
      pid: Number(client_pid),
      activity: Number(client_activity),
    }))
    .reverse()
    .sort((a, b) => b.activity - a.activity);
}
