import { basename, dirname } from 'node:path';
import * as z from 'zod';
import { foreignSessions } from '../../tmux/foreign-socket';
import type { Values } from '../../tmux/records';
import { ownSockets } from '../../tmux/sockets';
import type { Socket, Tmux } from '../../tmux/tmux';
import type { Fields } from '../tool';
import { defineTmuxTool } from './define';
import * as results from './results';

const serverFields = ['socket_path', 'version'] as const;

type Server = Values<(typeof serverFields)[number]>;

function describe(server: Server | undefined, sessionCount: number, socket: Socket): Fields {
  const path = server?.socket_path ?? socket.path;
  return {
    is_alive: server !== undefined,
    socket_name: socket.name ?? (path && /^tmux-\d+$/.test(basename(dirname(path))) ? basename(path) : null),
    socket_path: path ?? null,
    session_count: sessionCount,
    version: server?.version ?? null,
  };
}

async function serverInfo(tmux: Tmux): Promise<Fields> {
  const sessions = await tmux.list(['list-sessions'], serverFields);
  // With exit-empty off, a server runs on with no session.
  return describe(sessions[0] ?? (await tmux.showServer(serverFields)), sessions.length, tmux.socket);
}

export const getServerInfo = defineTmuxTool({
  name: 'get_server_info',
  toolset: 'inspect',
  description: 'tmux: whether a server runs, with its socket, version and session count.',
  input: {},
  output: results.server,
  run: (_args, { tmux }) => serverInfo(tmux),
});

export const listServers = defineTmuxTool({
  name: 'list_servers',
  toolset: 'inspect',
  description: "tmux: list this user's running servers.",
  serverless: true,
  input: {
    extra_socket_paths: z
      .array(z.string().min(1).max(4096))
      .max(100)
      .optional()
      .describe('Sockets elsewhere (tmux -S) to try too'),
  },
  output: results.listOf(results.server),
  async run({ extra_socket_paths: extra = [] }, { tmux, signal }) {
    const servers: (Fields | undefined)[] = [];
    for (const path of await ownSockets())
      servers.push(await serverInfo(tmux.at({ path })).catch(() => undefined));
    const foreign = extra.map(async (path) => {
      const sessions = await foreignSessions(path, serverFields, signal);
      return describe(sessions[0], sessions.length, { path });
    });
    const found = new Map<unknown, Fields>();
    for (const info of [...servers, ...(await Promise.all(foreign))]) {
      if (info?.is_alive) found.set(info.socket_path, info);
    }
    return [...found.values()];
  },
});
