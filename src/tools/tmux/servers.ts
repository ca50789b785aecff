import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Tmux } from '../../tmux/tmux';
import type { Fields } from '../tool';
import { defineTmuxTool } from './define';

async function serverInfo(tmux: Tmux): Promise<Fields> {
  const sessions = await tmux.list(['list-sessions'], ['socket_path', 'version']);
  const path = sessions[0]?.socket_path ?? tmux.socket.path;
  return {
    is_alive: sessions.length > 0,
    socket_name:
      tmux.socket.name ?? (path && /^tmux-\d+$/.test(basename(dirname(path))) ? basename(path) : null),
    socket_path: path ?? null,
    session_count: sessions.length,
    version: sessions[0]?.version ?? null,
  };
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
  async run({ extra_socket_paths: extra = [] }, { tmux }) {
    const folder = join(process.env.TMUX_TMPDIR ?? '/tmp', `tmux-${process.getuid?.()}`);
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const paths = [
      ...entries.filter((entry) => entry.isSocket()).map(({ name }) => join(folder, name)),
      ...extra,
    ];
    const found = new Map<unknown, Fields>();
    for (const path of paths) {
      const info = await serverInfo(tmux.at({ path })).catch(() => undefined);
      if (info?.is_alive) found.set(info.socket_path, info);
    }
    return [...found.values()];
  },
});
