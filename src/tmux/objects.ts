// Turns tmux's variables into the descriptions of sessions, windows and panes that tools return.
import type { Values } from './records';

/** A pane of one server. */
export interface PaneRef {
  socket: string;
  id: string;
}

type Info = Record<string, string | number | boolean | null>;
type Of<Fields extends readonly string[]> = Values<Fields[number]>;

// Values are strings or numbers exactly as in libtmux-mcp 0.1.0a20, because its clients read these results.

export const sessionFields = [
  'session_id',
  'session_name',
  'session_windows',
  'session_attached',
  'session_created',
  'pane_id',
] as const;

export function sessionInfo(values: Of<typeof sessionFields>): Info {
  const { session_id, session_name, session_attached, session_created } = values;
  return {
    session_id,
    session_name,
    window_count: Number(values.session_windows),
    session_attached,
    session_created,
    active_pane_id: values.pane_id,
  };
}

const windowText = [
  'window_id',
  'window_name',
  'window_index',
  'session_id',
  'session_name',
  'window_layout',
  'window_active',
  'window_width',
  'window_height',
] as const;
export const windowFields = [...windowText, 'window_panes', 'pane_id'] as const;

export function windowInfo(values: Of<typeof windowFields>): Info {
  return {
    ...pick(values, windowText, String),
    pane_count: Number(values.window_panes),
    active_pane_id: values.pane_id,
  };
}

export const edgeFields = ['pane_left', 'pane_top', 'pane_right', 'pane_bottom'] as const;
export const borderFields = ['pane_at_left', 'pane_at_right', 'pane_at_top', 'pane_at_bottom'] as const;
export const placeText = ['pane_id', 'pane_tty', 'pane_current_command', 'pane_current_path'] as const;
/** What every description of a pane has. */
export const placeFields = [...placeText, ...edgeFields, ...borderFields, 'socket_path'] as const;

export function placeInfo(values: Of<typeof placeFields>, caller: PaneRef | undefined): Info {
  const info = pick(values, placeText, String);
  pick(values, edgeFields, Number, info);
  pick(values, borderFields, isOn, info);
  info.is_caller = caller ? caller.id === values.pane_id && caller.socket === values.socket_path : null;
  return info;
}

export const paneText = [
  'pane_index',
  'pane_width',
  'pane_height',
  'pane_pid',
  'pane_title',
  'pane_active',
  'window_id',
  'session_id',
] as const;
export const paneFields = [...placeFields, ...paneText] as const;

export function paneInfo(values: Of<typeof paneFields>, caller: PaneRef | undefined): Info {
  return pick(values, paneText, String, placeInfo(values, caller));
}

export const isOn = (value: string): boolean => value === '1';

/** Converts these fields with `read`, and adds them to `into`. */
export function pick<Field extends string>(
  values: Values<Field>,
  fields: readonly Field[],
  read: (value: string) => Info[string],
  into: Info = {},
): Info {
  for (const field of fields) into[field] = read(values[field]);
  return into;
}

/**
 * Keeps the first row of each id. tmux lists a linked window, and its panes, once for each session that has
 * it.
 */
export function uniqueBy<Row>(rows: Row[], idOf: (row: Row) => unknown): Row[] {
  const seen = new Set<unknown>();
  return rows.filter((row) => {
    const id = idOf(row);
    if (seen.has(id)) return false;
    seen.add(id);
    return true;
  });
}
