import { uniqueBy } from './objects';
import type { Values } from './records';
import type { Tmux } from './tmux';

/**
 * The arguments that name a session, a window or a pane. The most specific one counts. The form of each id
 * has already been validated.
 */
export interface Target {
  pane_id?: string;
  window_id?: string;
  window_index?: string;
  session_id?: string;
  session_name?: string;
}

/**
 * Decides what happens when no target is named. A read uses the first session, and a change goes ahead only
 * if there is exactly one candidate.
 */
export type Purpose = 'read' | 'change';

const fields = [
  'session_id',
  'session_name',
  'window_id',
  'window_index',
  'window_active',
  'pane_id',
  'pane_active',
] as const;
type Row = Values<(typeof fields)[number]>;

export const namesSession = (target: Target): boolean =>
  (target.session_id ?? target.session_name) !== undefined;
export const namesWindow = (target: Target): boolean =>
  (target.window_id ?? target.window_index) !== undefined;

/** tmux matches names by prefix and by glob, so names are resolved here and only ids are passed on. */
async function panesIn(
  tmux: Tmux,
  { session_id, session_name, window_id, window_index }: Target,
): Promise<Row[]> {
  let rows = await tmux.list(['list-panes', '-a'], fields);
  if (rows.length === 0)
    throw new Error('No tmux server is running on this socket. create_session starts one.');
  const keep = (field: keyof Row, value: string | undefined): void => {
    if (value === undefined) return;
    const known = [...new Set(rows.map((row) => row[field]))].slice(0, 20).join(', ');
    rows = rows.filter((row) => row[field] === value);
    if (rows.length === 0) throw new Error(`No ${field} is exactly "${value}". There are: ${known}.`);
  };
  if (session_id === undefined) keep('session_name', session_name);
  keep('session_id', session_id);
  if (window_id === undefined) keep('window_index', window_index);
  keep('window_id', window_id);
  return rows;
}

function choose(rows: Row[], id: 'session_id' | 'window_id' | 'pane_id', purpose: Purpose): Row {
  const [first, ...others] = uniqueBy(rows, (row) => row[id]);
  if (first && (purpose === 'read' || others.length === 0)) return first;
  throw new Error(
    `${others.length + 1} ${id.replace('_id', 's')} are possible, so nothing was done. Give a ${id}.`,
  );
}

export async function findSession(tmux: Tmux, target: Target, purpose: Purpose): Promise<string> {
  const { session_id, session_name } = target;
  return session_id ?? choose(await panesIn(tmux, { session_name }), 'session_id', purpose).session_id;
}

/**
 * Returns a window as "$session:@window", since a window can be linked into several sessions. A window id
 * that was given without a session is returned as it is.
 */
export async function findWindow(tmux: Tmux, target: Target, purpose: Purpose): Promise<string> {
  if (target.window_id && !namesSession(target)) return target.window_id;
  const rows = await panesIn(tmux, target);
  const current = !namesWindow(target) && (namesSession(target) || purpose === 'read');
  const row = choose(
    rows.filter((one) => !current || one.window_active === '1'),
    'window_id',
    purpose,
  );
  return `${row.session_id}:${row.window_id}`;
}

export async function findPane(tmux: Tmux, target: Target, purpose: Purpose): Promise<string> {
  if (target.pane_id) return target.pane_id;
  const rows = await panesIn(tmux, target);
  const current = namesWindow(target) || namesSession(target) || purpose === 'read';
  const isCurrent = (row: Row): boolean =>
    row.pane_active === '1' && (namesWindow(target) || row.window_active === '1');
  return choose(current ? rows.filter(isCurrent) : rows, 'pane_id', purpose).pane_id;
}

/** The flags that make list-panes cover a window, a session or the server, whichever is named. */
export async function paneScope(tmux: Tmux, target: Target): Promise<string[]> {
  if (namesWindow(target)) return ['-t', await findWindow(tmux, target, 'read')];
  return namesSession(target) ? ['-s', '-t', `${await findSession(tmux, target, 'read')}:`] : ['-a'];
}
