import { counted } from '../../base/prose';
import { plainLine } from '../../base/text';
import type { Values } from '../../tmux/records';
import { findSession, namesSession } from '../../tmux/targets';
import { quoted } from '../confirm/legible';
import type { ToolQuestion } from '../tool';
import { paneId, sessionTarget, windowId } from './arguments';
import { defineTmuxTool, type TmuxContext } from './define';
import * as results from './results';

const fields = [
  'pid',
  'start_time',
  'socket_path',
  'session_id',
  'session_name',
  'window_id',
  'window_name',
  'automatic-rename',
  'pane_id',
  'pane_pid',
  'pane_current_command',
] as const;
type Pane = Values<(typeof fields)[number]>;

const maxNamed = 10;

/** Lists the panes in `scope`, or just the pane `only`. Throws if the caller runs in any of them. */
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

interface KillTarget {
  /** The id of a pane, a window or a session. It is absent for the whole server. */
  id?: string;
  scope: string[];
  wish: (first: Pane, panes: Pane[]) => string;
}

async function killQuestion(
  context: TmuxContext,
  { id, scope, wish }: KillTarget,
): Promise<ToolQuestion & { target: string }> {
  const panes = await refuseOwn(context, scope, id ?? 'this server', id?.startsWith('%') ? id : undefined);
  const [first] = panes;
  const programs = [...new Set(panes.map((pane) => quoted(pane.pane_current_command, 40)))];
  const unnamed = programs.length > maxNamed ? ` and ${programs.length - maxNamed} other programs` : '';
  const where = panes.length > 1 ? ` in ${panes.length} panes,` : '';
  return {
    wish: wish(first, panes),
    detail: `This ends ${programs.slice(0, maxNamed).join(', ')}${unnamed}${where} and loses what is on screen.`,
    no: 'Keep',
    yes: 'Kill',
    target: id ?? '',
    subject: JSON.stringify([first.pid, first.start_time, id, panes.map(identityOf).sort()]),
  };
}

/**
 * What must stay the same while the user is asked. It has the pid, because a respawned pane keeps its id. It
 * leaves out a window name that tmux sets automatically, which only follows the program, and with a delay.
 */
function identityOf(pane: Pane): string {
  const window = pane['automatic-rename'] === '1' ? '' : pane.window_name;
  return JSON.stringify([pane.pane_id, pane.pane_pid, pane.pane_current_command, pane.session_name, window]);
}

export const killPane = defineTmuxTool({
  name: 'kill_pane',
  toolset: 'teardown',
  description: 'tmux: close a pane and end the program in it. The user is asked first.',
  input: { pane_id: paneId },
  output: results.message,
  question({ pane_id: id }, context) {
    const wish = (pane: Pane): string =>
      `kill the tmux pane ${id}, running ${quoted(pane.pane_current_command)}, in the session ${quoted(pane.session_name)}`;
    return killQuestion(context, { id, scope: ['-t', id], wish });
  },
  async run(_args, { tmux }, id) {
    await tmux.run(['kill-pane', '-t', id]);
    return `Pane killed: ${id}`;
  },
});

export const killWindow = defineTmuxTool({
  name: 'kill_window',
  toolset: 'teardown',
  description: 'tmux: close a window and all its panes. The user is asked first.',
  input: { window_id: windowId },
  output: results.message,
  question({ window_id: id }, context) {
    const wish = (pane: Pane): string =>
      `kill the tmux window ${quoted(pane.window_name)} (${id}) of the session ${quoted(pane.session_name)}`;
    return killQuestion(context, { id, scope: ['-t', id], wish });
  },
  async run(_args, { tmux }, id) {
    await tmux.run(['kill-window', '-t', id]);
    return `Window killed: ${id}`;
  },
});

export const killSession = defineTmuxTool({
  name: 'kill_session',
  toolset: 'teardown',
  description: 'tmux: close a session and all its windows. The user is asked first.',
  input: sessionTarget,
  output: results.message,
  async question(args, context) {
    if (!namesSession(args)) throw new Error('Give session_name or session_id.');
    const id = await findSession(context.tmux, args, 'change');
    const wish = (pane: Pane): string => `kill the tmux session ${quoted(pane.session_name)}`;
    return killQuestion(context, { id, scope: ['-s', '-t', `${id}:`], wish });
  },
  async run(_args, { tmux }, id) {
    const { session_name } = await tmux.show(`${id}:`, ['session_name']);
    await tmux.run(['kill-session', '-t', id]);
    return `Session killed: ${session_name}`;
  },
});

export const killServer = defineTmuxTool({
  name: 'kill_server',
  toolset: 'teardown',
  description: 'tmux: end a server and all its sessions. The user is asked first.',
  input: {},
  output: results.message,
  async question(_args, context) {
    const server = await context.tmux.showServer(['pid', 'socket_path', 'session_id']);
    // With exit-empty off, a server runs on with no session.
    if (server && !server.session_id) {
      const wish = `kill the tmux server at ${plainLine(server.socket_path)}`;
      return {
        wish,
        detail: 'It has no sessions.',
        no: 'Keep',
        yes: 'Kill',
        target: '',
        subject: server.pid,
      };
    }
    const wish = (pane: Pane, panes: Pane[]): string => {
      const count = new Set(panes.map(({ session_id }) => session_id)).size;
      return `kill the tmux server at ${plainLine(pane.socket_path)}, with ${counted(count, 'session')}`;
    };
    return killQuestion(context, { scope: ['-a'], wish });
  },
  async run(_args, { tmux }) {
    await tmux.run(['kill-server']);
    return 'Server killed successfully';
  },
});
