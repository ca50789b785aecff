import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { foreignSessions } from '../../tmux/foreign-socket';
import type { Values } from '../../tmux/records';
import type { Socket, Tmux } from '../../tmux/tmux';
import type { Fields } from '../tool';
import { defineTmuxTool } from './define';

const serverFields = ['socket_path', 'version'] as const;

function describe(sessions: Values<(typeof serverFields)[number]>[], socket: Socket): Fields {
  const path = sessions[0]?.socket_path ?? socket.path;
  return {
    is_alive: sessions.length > 0,
    socket_name: socket.name ?? (path && /^tmux-\d+$/.test(basename(dirname(path))) ? basename(path) : null),
    socket_path: path ?? null,
    session_count: sessions.length,
    version: sessions[0]?.version ?? null,
  };
}

async function serverInfo(tmux: Tmux): Promise<Fields> {
  return describe(await tmux.list(['list-sessions'], serverFields), tmux.socket);
}

export const getServerInfo = defineTmuxTool({
  name: 'get_server_info',
  toolset: 'inspect',
  description: 'tmux: whether a server runs, with its socket, version and session count.',
  input: {},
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
  async run({ extra_socket_paths: extra = [] }, { tmux, signal }) {
    const folder = join(process.env.TMUX_TMPDIR ?? '/tmp', `tmux-${process.getuid?.()}`);
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const servers: (Fields | undefined)[] = [];
    for (const { name } of entries.filter((entry) => entry.isSocket()))
      servers.push(await serverInfo(tmux.at({ path: join(folder, name) })).catch(() => undefined));
    const foreign = extra.map(async (path) =>
      describe(await foreignSessions(path, serverFields, signal), { path }),
    );
    const found = new Map<unknown, Fields>();
    for (const info of [...servers, ...(await Promise.all(foreign))]) {
      if (info?.is_alive) found.set(info.socket_path, info);
    }
    return [...found.values()];
  },
});
