import * as z from 'zod';
import { until } from '../../base/until';
import { despiteReadOnlyClient } from '../../tmux/delivery';
import { storable } from '../../tmux/escapes';
import { paneFields, paneInfo } from '../../tmux/objects';
import { findPane, findWindow, paneScope } from '../../tmux/targets';
import type { Command } from '../../tmux/tmux';
import type { Fields } from '../tool';
import { cells, paneId, paneTarget, windowTarget } from './arguments';
import { defineTmuxTool, type TmuxContext } from './define';
import * as results from './results';
import { paneDestination } from './destination';
import { filters, listFiltered } from './filters';
import { refuseOwn } from './kill';
import { flag, shell, spawnFlags, spawning } from './spawning';

/** Describes a pane, after running these commands. */
async function describe({ tmux, caller }: TmuxContext, pane: string, ...before: Command[]): Promise<Fields> {
  return paneInfo(await tmux.show(pane, paneFields, { before }), caller.pane);
}

/**
 * How long to wait for a new pane's process to become its program. A shell that runs a list of commands never
 * does.
 */
const startMs = 250;

/**
 * Describes a new pane once its program has started. The pane's process is at first a fork of tmux, and then
 * the shell that starts the command.
 */
async function onceStarted(
  context: TmuxContext,
  first: Fields,
  command: string | undefined,
): Promise<Fields> {
  let pane = first;
  const hasStarted = (): boolean => {
    const program = String(pane.pane_current_command);
    return (
      !program.startsWith('tmux') &&
      !(command && /^(ba|da|z|k|fi)?sh$/.test(program) && !command.includes(program))
    );
  };
  const look = async (): Promise<boolean> => {
    pane = await describe(context, String(first.pane_id));
    return hasStarted();
  };
  // A command that ends at once takes its pane with it.
  if (!hasStarted()) await until(look, startMs, 2).catch(() => undefined);
  return pane;
}

export const listPanes = defineTmuxTool({
  name: 'list_panes',
  toolset: 'inspect',
  description: 'tmux: list the panes of a window, a session, or all. search_panes looks at their text.',
  input: { ...windowTarget, filters },
  output: results.listOf(results.pane),
  async run(args, context) {
    const command = ['list-panes', ...(await paneScope(context.tmux, args))];
    const { pane } = context.caller;
    return listFiltered(
      context,
      { command, fields: paneFields, describe: (values) => paneInfo(values, pane), id: 'pane_id' },
      args.filters,
    );
  },
});

export const getPaneInfo = defineTmuxTool({
  name: 'get_pane_info',
  toolset: 'inspect',
  description: 'tmux: describe one pane, without its text.',
  input: paneTarget,
  output: results.pane,
  run: async (args, context) => describe(context, await findPane(context.tmux, args, 'read')),
});

export const findPaneByPosition = defineTmuxTool({
  name: 'find_pane_by_position',
  toolset: 'inspect',
  description: 'tmux: find the pane in a corner of a window.',
  input: {
    corner: z.enum(['top-left', 'top-right', 'bottom-left', 'bottom-right']).describe('Which corner'),
    ...windowTarget,
  },
  output: results.pane,
  async run({ corner, ...target }, { tmux, caller }) {
    const panes = await tmux.list(['list-panes', '-t', await findWindow(tmux, target, 'read')], paneFields);
    const found = panes
      .map((values) => paneInfo(values, caller.pane))
      .find((pane) => corner.split('-').every((edge) => pane[`pane_at_${edge}`]));
    if (!found) throw new Error(`No pane is in the ${corner} corner. list_panes gives their positions.`);
    return found;
  },
});

const sides = { above: ['-v', '-b'], below: ['-v'], left: ['-h', '-b'], right: ['-h'] };

export const splitWindow = defineTmuxTool({
  name: 'split_window',
  toolset: 'execute',
  description: 'tmux: split a pane, and describe the new one.',
  input: {
    pane_id: paneId.optional(),
    ...windowTarget,
    direction: z.enum(['above', 'below', 'left', 'right']).optional().describe('Default: below'),
    size: z
      .union([z.string().regex(/^\d{1,4}%?$/), z.int().min(1)])
      .optional()
      .describe('Cells, or a share such as "30%"'),
    shell,
    ...spawning,
  },
  output: results.pane,
  destination: paneDestination,
  async run(args, context) {
    const { tmux, caller } = context;
    const flags = [
      ...sides[args.direction ?? 'below'],
      ...flag('-l', args.size),
      ...(await spawnFlags(args, caller, caller.cwd)),
    ];
    const pane = await findPane(tmux, args, 'change');
    const made = await tmux.create(
      ['split-window', '-d', '-t', pane, ...flags, ...flag('--', args.shell)],
      paneFields,
    );
    return onceStarted(context, paneInfo(made, caller.pane), args.shell);
  },
});

export const respawnPane = defineTmuxTool({
  name: 'respawn_pane',
  toolset: 'execute',
  description: "tmux: start a pane's program afresh, keeping its id and place.",
  input: {
    pane_id: paneId,
    kill: z.boolean().default(true).describe('End what runs there first'),
    shell,
    ...spawning,
  },
  output: results.pane,
  destination: paneDestination,
  async run(args, context) {
    const flags = [...(args.kill ? ['-k'] : []), ...(await spawnFlags(args, context.caller))];
    await refuseOwn(context, ['-t', args.pane_id], `pane ${args.pane_id}`, args.pane_id);
    const respawn = ['respawn-pane', '-t', args.pane_id, ...flags, ...flag('--', args.shell)];
    return onceStarted(context, await describe(context, args.pane_id, respawn), args.shell);
  },
});

export const resizePane = defineTmuxTool({
  name: 'resize_pane',
  toolset: 'manage',
  description: "tmux: set a pane's size, or zoom it.",
  input: {
    ...paneTarget,
    height: cells('Rows'),
    width: cells('Columns'),
    zoom: z.boolean().optional().describe('Fill the window, or stop'),
  },
  output: results.pane,
  async run({ zoom, width, height, ...target }, context) {
    const size = [...flag('-x', width), ...flag('-y', height)];
    if (size.length > 0 && zoom !== undefined) throw new Error('Give either zoom, or height or width.');
    const pane = await findPane(context.tmux, target, 'change');
    if (zoom === undefined) return describe(context, pane, ['resize-pane', '-t', pane, ...size]);
    // -Z toggles the window, whichever of its panes is zoomed.
    const toggle = ['resize-pane', '-Z', '-t', pane];
    const { window_zoomed_flag: zoomed } = await context.tmux.show(pane, ['window_zoomed_flag']);
    return describe(context, pane, ...(zoomed === '1' ? [toggle] : []), ...(zoom ? [toggle] : []));
  },
});

const moves = { up: '-U', down: '-D', left: '-L', right: '-R', last: '-l' };

export const selectPane = defineTmuxTool({
  name: 'select_pane',
  toolset: 'manage',
  description: "tmux: change a window's active pane.",
  input: {
    pane_id: paneId.optional(),
    direction: z
      .enum(['up', 'down', 'left', 'right', 'last', 'next', 'previous'])
      .optional()
      .describe('Instead of a pane'),
    ...windowTarget,
  },
  output: results.pane,
  async run({ pane_id: pane, direction, ...target }, context) {
    if (pane) return describe(context, pane, ['select-pane', '-t', pane]);
    if (!direction) throw new Error('Give pane_id or direction.');
    const window = await findWindow(context.tmux, target, 'change');
    if (direction === 'next' || direction === 'previous') {
      const offset = direction === 'next' ? '+' : '-';
      return describe(context, window, ['select-pane', '-t', `${window}.${offset}`]);
    }
    return describe(context, window, ['select-pane', moves[direction], '-t', window]);
  },
});

export const swapPane = defineTmuxTool({
  name: 'swap_pane',
  toolset: 'manage',
  description: 'tmux: exchange the places of two panes.',
  input: { source_pane_id: paneId, target_pane_id: paneId },
  output: results.pane,
  // tmux makes the pane after -t the active one.
  run: ({ source_pane_id: source, target_pane_id: target }, context) =>
    describe(context, source, ['swap-pane', '-s', target, '-t', source]),
});

export const setPaneTitle = defineTmuxTool({
  name: 'set_pane_title',
  toolset: 'manage',
  description: "tmux: set a pane's title.",
  input: { title: z.string().max(500).describe('One line'), ...paneTarget },
  output: results.pane,
  async run(args, context) {
    const title = storable(args.title, 'title');
    const pane = await findPane(context.tmux, args, 'change');
    return describe(context, pane, ['select-pane', '-t', pane, '-T', title]);
  },
});

export const clearPane = defineTmuxTool({
  name: 'clear_pane',
  toolset: 'manage',
  description: "tmux: erase a pane's screen and history. Nothing is typed.",
  input: paneTarget,
  output: results.message,
  async run(args, { tmux }) {
    const pane = await findPane(tmux, args, 'change');
    await despiteReadOnlyClient((flags) =>
      tmux.run(['send-keys', '-R', ...flags, '-t', pane], ['clear-history', '-t', pane]),
    );
    return `Pane cleared: ${pane}`;
  },
});

export const enterCopyMode = defineTmuxTool({
  name: 'enter_copy_mode',
  toolset: 'manage',
  description: 'tmux: put a pane in copy mode, to show the user its history.',
  input: {
    ...paneTarget,
    scroll_up: z.int().min(0).max(100_000).optional().describe('Lines to scroll back'),
  },
  output: results.pane,
  async run(args, context) {
    const pane = await findPane(context.tmux, args, 'change');
    const scroll = args.scroll_up
      ? [['send-keys', '-X', '-N', String(args.scroll_up), '-t', pane, 'scroll-up']]
      : [];
    return describe(context, pane, ['copy-mode', '-t', pane], ...scroll);
  },
});

export const exitCopyMode = defineTmuxTool({
  name: 'exit_copy_mode',
  toolset: 'manage',
  description: 'tmux: take a pane out of copy mode.',
  input: paneTarget,
  output: results.pane,
  async run(args, context) {
    const pane = await findPane(context.tmux, args, 'change');
    return describe(context, pane, ['copy-mode', '-q', '-t', pane]);
  },
});
