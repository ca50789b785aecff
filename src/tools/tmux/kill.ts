import { plainLine, shorten } from '../../base/text';
import type { Values } from '../../tmux/records';
import { findSession, namesSession } from '../../tmux/targets';
import { paneId, sessionTarget, windowId } from './arguments';
import { defineTmuxTool, type TmuxContext } from './define';

const fields = [
  'pid',
  'start_time',
  'socket_path',
  'session_id',
  'session_name',
  'window_id',
  'window_name',
  'pane_id',
  'pane_pid',
  'pane_current_command',
] as const;
type Pane = Values<(typeof fields)[number]>;

const quoted = (text: string): string => `"${shorten(plainLine(text), 100)}"`;

/** Lists the panes in `scope`, or just the one, and throws if the caller runs in any of them. */
export async function refuseOwn(
  { tmux, caller }: TmuxContext,
  scope: string[],
  what: string,
  only?: string,
): Promise<[Pane, ...Pane[]]> {
  const [first, ...others] = (await tmux.list(['list-panes', ...scope], fields)).filter(
    ({ pane_id }) => (only ?? pane_id) === pane_id,
  );
  if (!first) throw new Error('No tmux server is running on this socket, so nothing was done.');
  if (
    [first, ...others].some(
      ({ socket_path, pane_id }) => socket_path === caller.pane?.socket && pane_id === caller.pane.id,
    )
  ) {
    throw new Error(`Refused: you run in ${what} yourself, and would end with it. Leave that to the user.`);
  }
  return [first, ...others];
}

interface Victim {
  /** A pane, a window or a session, by id; nothing for the server. */
  id?: string;
  scope: string[];
  wish: (first: Pane, panes: Pane[]) => string;
}

/** Asks the user, and then checks that the id still means the same thing on the same server. */
function confirmKill(context: TmuxContext, { id, scope, wish }: Victim): Promise<void> {
  const only = id?.startsWith('%') ? id : undefined;
  return context.confirm(async () => {
    const panes = await refuseOwn(context, scope, id ?? 'this server', only);
    const [first] = panes;
    const programs = [...new Set(panes.map((pane) => quoted(pane.pane_current_command)))]
      .slice(0, 10)
      .join(', ');
    return {
      wish: wish(first, panes),
      detail: `This ends ${programs} and loses what is on screen.`,
      no: 'Keep',
      yes: 'Kill',
      // A respawned pane keeps its id, but is no longer what was asked about.
      subject: `${first.pid}:${first.start_time} ${id ?? ''} ${only ? first.pane_pid : ''}`,
    };
  });
}

export const killPane = defineTmuxTool({
  name: 'kill_pane',
  toolset: 'teardown',
  description: 'tmux: close a pane and end the program in it. The user is asked first.',
  input: { pane_id: paneId },
  async run({ pane_id: id }, context) {
    const wish = (pane: Pane): string =>
      `kill the tmux pane ${id}, running ${quoted(pane.pane_current_command)}`;
    await confirmKill(context, { id, scope: ['-t', id], wish });
    await context.tmux.run(['kill-pane', '-t', id]);
    return `Pane killed: ${id}`;
  },
});

export const killWindow = defineTmuxTool({
  name: 'kill_window',
  toolset: 'teardown',
  description: 'tmux: close a window and all its panes. The user is asked first.',
  input: { window_id: windowId },
  async run({ window_id: id }, context) {
    const wish = (pane: Pane): string =>
      `kill the tmux window ${quoted(pane.window_name)} of the session ${quoted(pane.session_name)}`;
    await confirmKill(context, { id, scope: ['-t', id], wish });
    await context.tmux.run(['kill-window', '-t', id]);
    return `Window killed: ${id}`;
  },
});

export const killSession = defineTmuxTool({
  name: 'kill_session',
  toolset: 'teardown',
  description: 'tmux: close a session and all its windows. The user is asked first.',
  input: sessionTarget,
  async run(args, context) {
    if (!namesSession(args)) throw new Error('Give session_name or session_id.');
    const id = await findSession(context.tmux, args, 'change');
    const wish = (pane: Pane): string => `kill the tmux session ${quoted(pane.session_name)}`;
    await confirmKill(context, { id, scope: ['-s', '-t', `${id}:`], wish });
    await context.tmux.run(['kill-session', '-t', id]);
    return `Session killed: ${args.session_id ?? args.session_name}`;
  },
});

export const killServer = defineTmuxTool({
  name: 'kill_server',
  toolset: 'teardown',
  description: 'tmux: end a server and all its sessions. The user is asked first.',
  input: {},
  async run(_args, context) {
    const wish = (pane: Pane, panes: Pane[]): string => {
      const count = new Set(panes.map(({ session_id }) => session_id)).size;
      return `kill the tmux server at ${plainLine(pane.socket_path)}, with ${count} session${count === 1 ? '' : 's'}`;
    };
    await confirmKill(context, { scope: ['-a'], wish });
    await context.tmux.run(['kill-server']);
    return 'Server killed successfully';
  },
});
