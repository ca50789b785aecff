import { storable } from '../../tmux/escapes';
import { sessionFields, sessionInfo } from '../../tmux/objects';
import { findSession } from '../../tmux/targets';
import { cells, name, optionalName, sessionTarget } from './arguments';
import { defineTmuxTool } from './define';
import * as results from './results';
import { filters, listFiltered } from './filters';
import { flag, spawnFlags, spawning } from './spawning';

export const listSessions = defineTmuxTool({
  name: 'list_sessions',
  toolset: 'inspect',
  description: 'tmux: list sessions.',
  input: { filters },
  output: results.listOf(results.session),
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
  output: results.session,
  async run(args, { tmux }) {
    return sessionInfo(await tmux.show(`${await findSession(tmux, args, 'read')}:`, sessionFields));
  },
});

// The note gives the command's full path, because Codex 0.177.3 runs a login shell, which on Debian resets
// PATH.
const moreTools =
  'Termspan now lists the other tmux tools, such as run_command and capture_pane. If your list lacks them, call them from your shell: ' +
  '"~/.termspan/bin/termspan tools/list --server editor", then "~/.termspan/bin/termspan tools/call TOOL key=value --server editor". They also come when the user restarts you.';

export const createSession = defineTmuxTool({
  name: 'create_session',
  toolset: 'execute',
  description: 'tmux: start a detached session, and a server if none runs. The other tmux tools work in it.',
  needsTmuxServer: false,
  input: {
    session_name: optionalName('Its name'),
    window_name: optionalName('Name of its first window'),
    x: cells('Columns'),
    y: cells('Rows'),
    ...spawning,
  },
  output: results.session,
  async run(args, { tmux, caller, lacksTmuxTools }) {
    const flags = [
      ...flag('-s', args.session_name && storable(args.session_name, 'session name')),
      ...flag('-n', args.window_name && storable(args.window_name, 'window name')),
      ...flag('-x', args.x),
      ...flag('-y', args.y),
      ...(await spawnFlags(args, caller, caller.cwd)),
    ];
    const session = sessionInfo(await tmux.create(['new-session', '-d', ...flags], sessionFields));
    return lacksTmuxTools ? { ...session, note: moreTools } : session;
  },
});

export const renameSession = defineTmuxTool({
  name: 'rename_session',
  toolset: 'manage',
  description: 'tmux: rename a tmux session. This does not name your editor tab.',
  input: { new_name: name.describe('With no "." or ":"'), ...sessionTarget },
  output: results.session,
  async run(args, { tmux }) {
    const stored = storable(args.new_name, 'session name');
    const session = await findSession(tmux, args, 'change');
    const before = [['rename-session', '-t', session, '--', stored]];
    return sessionInfo(await tmux.show(`${session}:`, sessionFields, { before }));
  },
});
