import type { Values } from './records';

/** A pane of one server. */
export interface PaneRef {
  socket: string;
  id: string;
}

type Info = Record<string, string | number | boolean | null>;
type Of<Fields extends readonly string[]> = Values<Fields[number]>;

// Which values are strings and which are numbers follows libtmux-mcp, whose clients read these.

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

const edges = ['pane_left', 'pane_top', 'pane_right', 'pane_bottom'] as const;
const borders = ['pane_at_left', 'pane_at_right', 'pane_at_top', 'pane_at_bottom'] as const;
const placeText = ['pane_id', 'pane_tty', 'pane_current_command', 'pane_current_path'] as const;
/** What every description of a pane has. */
export const placeFields = [...placeText, ...edges, ...borders, 'socket_path'] as const;

export function placeInfo(values: Of<typeof placeFields>, caller: PaneRef | undefined): Info {
  const info = pick(values, placeText, String);
  pick(values, edges, Number, info);
  pick(values, borders, isOn, info);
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

export function pick<Field extends string>(
  values: Values<Field>,
  fields: readonly Field[],
  read: (value: string) => Info[string],
  into: Info = {},
): Info {
  for (const field of fields) into[field] = read(values[field]);
  return into;
}

/** tmux lists a linked window, and its panes, once for each session that has it. */
export function once<Row>(rows: Row[], idOf: (row: Row) => unknown): Row[] {
  const seen = new Set<unknown>();
  return rows.filter((row) => !seen.has(idOf(row)) && seen.add(idOf(row)));
}
