import * as z from 'zod';
import { storable } from '../../tmux/escapes';
import { assertNoneFloats, checkLayout } from '../../tmux/layouts';
import { windowFields, windowInfo } from '../../tmux/objects';
import { findSession, findWindow, namesSession, namesWindow } from '../../tmux/targets';
import type { Command, Tmux } from '../../tmux/tmux';
import type { Fields } from '../tool';
import { cells, optionalName, optionalText, sessionTarget, windowTarget } from './arguments';
import { defineTmuxTool } from './define';
import * as results from './results';
import { filters, listFiltered } from './filters';
import { flag, spawnFlags, spawning } from './spawning';

/** Describes a window, after running these commands. */
async function describe(tmux: Tmux, window: string, ...before: Command[]): Promise<Fields> {
  return windowInfo(await tmux.show(window, windowFields, { before }));
}

export const listWindows = defineTmuxTool({
  name: 'list_windows',
  toolset: 'inspect',
  description: 'tmux: list the windows of a session, or all.',
  input: { ...sessionTarget, filters },
  output: results.listOf(results.window),
  async run(args, context) {
    const scope = namesSession(args) ? ['-t', await findSession(context.tmux, args, 'read')] : ['-a'];
    const command = ['list-windows', ...scope];
    return listFiltered(
      context,
      { command, fields: windowFields, describe: windowInfo, id: 'window_id' },
      args.filters,
    );
  },
});

export const getWindowInfo = defineTmuxTool({
  name: 'get_window_info',
  toolset: 'inspect',
  description: 'tmux: describe one window.',
  input: windowTarget,
  output: results.window,
  run: async (args, { tmux }) => describe(tmux, await findWindow(tmux, args, 'read')),
});

export const createWindow = defineTmuxTool({
  name: 'create_window',
  toolset: 'execute',
  description: 'tmux: open a window with a shell in a session.',
  input: {
    ...sessionTarget,
    window_name: optionalName('Its name'),
    attach: z.boolean().default(false).describe('Make it the current window'),
    direction: z.enum(['before', 'after']).optional().describe('Beside the current window'),
    ...spawning,
  },
  output: results.window,
  async run(args, { tmux, caller }) {
    const flags = [
      ...(args.attach ? [] : ['-d']),
      ...(args.direction ? [args.direction === 'before' ? '-b' : '-a'] : []),
      ...flag('-n', args.window_name && storable(args.window_name, 'window name')),
      ...(await spawnFlags(args, caller, caller.cwd)),
    ];
    const session = await findSession(tmux, args, 'change');
    return windowInfo(await tmux.create(['new-window', '-t', `${session}:`, ...flags], windowFields));
  },
});

export const renameWindow = defineTmuxTool({
  name: 'rename_window',
  toolset: 'manage',
  description: 'tmux: rename a window.',
  input: { new_name: z.string().max(500).describe('Its name'), ...windowTarget },
  output: results.window,
  async run(args, { tmux }) {
    const stored = storable(args.new_name, 'window name');
    const window = await findWindow(tmux, args, 'change');
    return describe(tmux, window, ['rename-window', '-t', window, '--', stored]);
  },
});

export const selectWindow = defineTmuxTool({
  name: 'select_window',
  toolset: 'manage',
  description: "tmux: change a session's current window.",
  input: {
    ...windowTarget,
    direction: z.enum(['next', 'previous', 'last']).optional().describe('Instead of a window'),
  },
  output: results.window,
  async run(args, { tmux }) {
    if (namesWindow(args)) {
      const window = await findWindow(tmux, args, 'change');
      return describe(tmux, window, ['select-window', '-t', window]);
    }
    if (!args.direction) throw new Error('Give window_id, window_index or direction.');
    const session = await findSession(tmux, args, 'change');
    return describe(tmux, `${session}:`, [`${args.direction}-window`, '-t', session]);
  },
});

export const selectLayout = defineTmuxTool({
  name: 'select_layout',
  toolset: 'manage',
  description: "tmux: arrange a window's panes.",
  input: {
    layout: z
      .string()
      .describe('even-horizontal, even-vertical, main-horizontal, main-vertical, tiled, or a window_layout'),
    ...windowTarget,
  },
  output: results.window,
  async run(args, { tmux }) {
    const window = await findWindow(tmux, args, 'change');
    const { version } = await tmux.show(window, ['version']);
    const layout = checkLayout(args.layout, version);
    await assertNoneFloats(tmux, window, version);
    return describe(tmux, window, ['select-layout', '-t', window, layout]);
  },
});

export const resizeWindow = defineTmuxTool({
  name: 'resize_window',
  toolset: 'manage',
  description: "tmux: set a window's size.",
  input: { ...windowTarget, height: cells('Rows'), width: cells('Columns') },
  output: results.window,
  async run(args, { tmux }) {
    const size = [...flag('-x', args.width), ...flag('-y', args.height)];

    const window = await findWindow(tmux, args, 'change');
    return describe(tmux, window, ...(size.length > 0 ? [['resize-window', '-t', window, ...size]] : []));
  },
});

export const moveWindow = defineTmuxTool({
  name: 'move_window',
  toolset: 'manage',
  description: 'tmux: move a window to another index or session, and make it current there.',
  input: {
    ...windowTarget,
    destination_index: z.string().regex(/^\d*$/).default('').describe('Empty for the next free one'),
    destination_session: optionalText('Name or id; default: its own'),
  },
  output: results.window,
  async run({ destination_session: to, destination_index: index, ...args }, { tmux }) {
    const window = await findWindow(tmux, args, 'change');
    const from = await tmux.show(window, ['session_id', 'window_id']);
    const wanted =
      to === undefined || /^\$\d+$/.test(to) ? { session_id: to ?? from.session_id } : { session_name: to };
    const session = await findSession(tmux, wanted, 'change');
    return describe(tmux, `${session}:${from.window_id}`, [
      'move-window',
      '-s',
      window,
      '-t',
      `${session}:${index}`,
    ]);
  },
});
