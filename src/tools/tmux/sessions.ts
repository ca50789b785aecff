import { storable } from '../../tmux/escapes';
import { sessionFields, sessionInfo } from '../../tmux/objects';
import { findSession } from '../../tmux/targets';
import { cells, name, sessionTarget } from './arguments';
import { defineTmuxTool } from './define';
import { filters, listFiltered } from './filters';
import { flag, spawnFlags, spawning } from './spawning';

export const listSessions = defineTmuxTool({
  name: 'list_sessions',
  toolset: 'inspect',
  description: 'tmux: list sessions.',
  input: { filters },
  run: (args, context) =>
    listFiltered(
      context,
      { command: ['list-sessions'], fields: sessionFields, describe: sessionInfo, id: 'session_id' },
      args.filters,
    ),
});

export const getSessionInfo = defineTmuxTool({
  name: 'get_session_info',
  toolset: 'inspect',
  description: 'tmux: describe one session.',
  input: sessionTarget,
  async run(args, { tmux }) {
    return sessionInfo(await tmux.show(`${await findSession(tmux, args, 'read')}:`, sessionFields));
  },
});

export const createSession = defineTmuxTool({
  name: 'create_session',
  toolset: 'execute',
  description: 'tmux: start a detached session, and a server if none runs.',
  input: {
    session_name: name.optional().describe('Its name'),
    window_name: name.optional().describe('Name of its first window'),
    x: cells('Columns'),
    y: cells('Rows'),
    ...spawning,
  },
  async run(args, { tmux, caller }) {
    const flags = [
      ...flag('-s', args.session_name && storable(args.session_name, 'session name')),
      ...flag('-n', args.window_name && storable(args.window_name, 'window name')),
      ...flag('-x', args.x),
      ...flag('-y', args.y),
      ...(await spawnFlags(args, caller, caller.cwd)),
    ];
    return sessionInfo(await tmux.create(['new-session', '-d', ...flags], sessionFields));
  },
});

export const renameSession = defineTmuxTool({
  name: 'rename_session',
  toolset: 'manage',
  description: 'tmux: rename a tmux session. This does not name your editor tab.',
  input: { new_name: name.describe('With no "." or ":"'), ...sessionTarget },
  async run(args, { tmux }) {
    const stored = storable(args.new_name, 'session name');
    const session = await findSession(tmux, args, 'change');
    const before = [['rename-session', '-t', session, '--', stored]];
    return sessionInfo(await tmux.show(`${session}:`, sessionFields, { before }));
  },
});
