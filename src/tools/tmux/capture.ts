import { appendFile, stat } from 'node:fs/promises';
import * as z from 'zod';
import { quote } from '../../system/shells';
import { unexpandedWithTime } from '../../tmux/escapes';
import {
  changedFrom,
  cursorOf,
  decodeCursor,
  encodeCursor,
  linesOf,
  snapshot,
  wasRestarted,
} from '../../tmux/history';
import { isOn, pick, placeFields, placeInfo } from '../../tmux/objects';
import { findPane, namesSession } from '../../tmux/targets';
import { lineNumber, maxLines, paneTarget } from './arguments';
import { defineTmuxTool } from './define';
import * as results from './results';
import { paneDestination } from './destination';
import { absolute, flag } from './spawning';
import { lastBytesOf, tailOf } from './tails';
import { stopwatch } from './timing';

export const capturePane = defineTmuxTool({
  name: 'capture_pane',
  toolset: 'inspect',
  description: "tmux: read a pane's screen, or a range of its history.",
  input: {
    ...paneTarget,
    start: lineNumber('First line: 0 is the top of the screen, history is negative'),
    end: lineNumber('Last line'),
    max_lines: maxLines,
  },
  output: results.message,
  async run(args, { tmux }) {
    const pane = await findPane(tmux, args, 'read');
    const text = await tmux.run([
      'capture-pane',
      '-p',
      '-t',
      pane,
      ...flag('-S', args.start),
      ...flag('-E', args.end),
    ]);
    const { kept, dropped } = tailOf(linesOf(text), args.max_lines);
    return [...(dropped ? [`[... truncated ${dropped} lines ...]`] : []), ...kept].join('\n');
  },
});

export const captureSince = defineTmuxTool({
  name: 'capture_since',
  toolset: 'inspect',
  description:
    'tmux: read what is new in a pane since a cursor; with none, its screen. lines_missed means that some may be lost.',
  input: {
    cursor: z.string().optional().describe('From the previous call'),
    ...paneTarget,
    max_lines: maxLines,
    max_bytes: z.int().min(1).nullable().default(128_000).describe('Keep the last so many bytes'),
  },
  output: {
    ...results.texts('pane_id', 'cursor'),
    lines: results.lines,
    elapsed_seconds: z.number(),
    ...results.switches('lines_missed', 'truncated'),
    ...results.counts('truncated_lines', 'truncated_bytes'),
  },
  async run(args, { tmux }) {
    const elapsed = stopwatch();
    const cursor = args.cursor === undefined ? undefined : decodeCursor(args.cursor);
    const named = (args.pane_id ?? args.window_id) !== undefined || namesSession(args);
    const now = await snapshot(tmux, cursor && !named ? cursor.pane : await findPane(tmux, args, 'read'));
    if (cursor && cursor.pane !== now.pane)
      throw new Error(`The cursor is for pane ${cursor.pane}, not ${now.pane}.`);
    if (cursor && wasRestarted(cursor.pids, now))
      throw new Error(`Pane ${now.pane} was restarted since the cursor. Call with no cursor.`);
    const { from, missed } = cursor ? changedFrom(cursor, now) : { from: -now.height, missed: false };
    const fresh = now.lines.slice(from);
    const lines = lastBytesOf(tailOf(fresh, args.max_lines).kept, args.max_bytes ?? Infinity);
    const cut = Buffer.byteLength(fresh.join('\n')) - Buffer.byteLength(lines.join('\n'));
    return {
      pane_id: now.pane,
      cursor: encodeCursor(cursorOf(now)),
      lines,
      elapsed_seconds: elapsed(),
      lines_missed: missed,
      truncated: cut > 0,
      truncated_lines: fresh.length - lines.length,
      truncated_bytes: cut,
    };
  },
});

const countFields = ['cursor_x', 'cursor_y', 'pane_width', 'pane_height', 'history_size'] as const;
const switchFields = ['pane_dead', 'alternate_on'] as const;
const others = ['pane_pid', 'pane_in_mode', 'pane_mode', 'scroll_position', 'pane_title'] as const;

export const snapshotPane = defineTmuxTool({
  name: 'snapshot_pane',
  toolset: 'inspect',
  description: "tmux: read a pane's screen together with its cursor, mode and size.",
  input: { ...paneTarget, max_lines: maxLines },
  output: {
    ...results.place,
    ...results.content,
    ...results.counts(...countFields),
    ...results.switches(...switchFields, 'pane_in_mode'),
    ...results.texts('pane_pid', 'title'),
    pane_mode: z.string().nullable(),
    scroll_position: z.int().nullable(),
  },
  async run(args, { tmux, caller }) {
    const pane = await findPane(tmux, args, 'read');
    const after = [['capture-pane', '-p', '-t', pane]];
    const values = await tmux.show(pane, [...placeFields, ...countFields, ...switchFields, ...others], {
      after,
    });
    const { kept, dropped } = tailOf(linesOf(values.rest), args.max_lines);
    return {
      ...placeInfo(values, caller.pane),
      ...pick(values, countFields, Number),
      ...pick(values, switchFields, isOn),
      pane_pid: values.pane_pid,
      pane_in_mode: values.pane_in_mode !== '0',
      pane_mode: values.pane_mode || null,
      scroll_position: values.scroll_position ? Number(values.scroll_position) : null,
      title: values.pane_title,
      content: kept.join('\n'),
      content_truncated: dropped > 0,
      content_truncated_lines: dropped,
    };
  },
});

export const pipePane = defineTmuxTool({
  name: 'pipe_pane',
  toolset: 'execute',
  description: "tmux: copy a pane's output to a file from now on, or stop doing so.",
  input: {
    ...paneTarget,
    output_path: z
      .string()
      .refine((path) => path.trim() !== '', 'must be a path, or be left out')
      .optional()
      .describe('Leave out to stop'),
    append: z.boolean().default(true).describe('Keep what the file holds'),
  },
  output: results.message,
  destination: paneDestination,
  async run(args, { tmux, caller }) {
    const pane = await findPane(tmux, args, 'change');
    await tmux.run(['has-session', '-t', pane]);
    if (args.output_path === undefined) {
      await tmux.run(['pipe-pane', '-t', pane]);
      return `Piping stopped for pane ${pane}`;
    }
    const path = absolute(args.output_path, caller);
    // tmux reports success even if the file cannot be written, so the file is opened here first. A named pipe
    // is skipped, because opening it would block.
    const existing = await stat(path).catch(() => undefined);
    if (!existing?.isFIFO()) await appendFile(path, '');
    await tmux.run([
      'pipe-pane',
      '-t',
      pane,
      unexpandedWithTime(`cat ${args.append ? '>>' : '>'} ${quote('sh', path)}`),
    ]);
    return `Piping pane ${pane} to ${path}`;
  },
});
