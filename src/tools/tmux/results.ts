// The shapes of the tmux tools' results, which `termspan serve` lists as their output schemas.
import * as z from 'zod';
import { borderFields, edgeFields, paneText, placeText } from '../../tmux/objects';

type Shape = z.ZodRawShape;

const each = (type: z.ZodType, ...names: string[]): Shape =>
  Object.fromEntries(names.map((name) => [name, type]));

export const texts = (...names: string[]): Shape => each(z.string(), ...names);
export const counts = (...names: string[]): Shape => each(z.int(), ...names);
export const switches = (...names: string[]): Shape => each(z.boolean(), ...names);
export const lines = z.array(z.string());

export const message = { result: z.string() };
export const listOf = (shape: Shape): Shape => ({ result: z.array(z.object(shape)) });

export const server = {
  is_alive: z.boolean(),
  ...each(z.string().nullable(), 'socket_name', 'socket_path', 'version'),
  session_count: z.int(),
};

export const session = {
  ...texts('session_id', 'session_name', 'session_attached', 'session_created', 'active_pane_id'),
  window_count: z.int(),
};

export const window = {
  ...texts(
    'window_id',
    'window_name',
    'window_index',
    'window_layout',
    'window_active',
    'window_width',
    'window_height',
  ),
  ...texts('session_id', 'session_name', 'active_pane_id'),
  pane_count: z.int(),
};

/** What every description of a pane has. */
export const place = {
  ...texts(...placeText),
  ...counts(...edgeFields),
  ...switches(...borderFields),
  is_caller: z.boolean().nullable(),
};

export const pane = {
  ...place,
  ...texts(...paneText),
};

export const content = {
  content: z.string(),
  content_truncated: z.boolean(),
  content_truncated_lines: z.int(),
};

export const hooks = {
  entries: z.array(z.object({ ...texts('hook_name', 'command'), index: z.int().nullable() })),
};

export const batchOf = (row: Shape): Shape => ({
  results: z.array(
    z.object({
      index: z.int(),
      success: z.boolean(),
      error: z.string().nullable(),
      elapsed_seconds: z.number(),
      ...row,
    }),
  ),
  ...counts('succeeded', 'failed'),
  stopped_at: z.int().nullable(),
});
