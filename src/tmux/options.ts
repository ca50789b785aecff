import { findPane, findSession, findWindow, type Purpose } from './targets';
import type { Tmux } from './tmux';

export type Scope = 'server' | 'session' | 'window' | 'pane';

/** Where an option or a hook is read or set. */
export interface Place {
  scope?: Scope;
  /** A session's name or id, a window's id or a pane's id. */
  target?: string;
  global_: boolean;
}

/** The flags of show-options, set-option and show-hooks for a place. */
export async function flagsFor(
  tmux: Tmux,
  { scope, target, global_ }: Place,
  purpose: Purpose,
): Promise<string[]> {
  if (target !== undefined && (scope ?? 'server') === 'server')
    throw new Error('A target needs scope "session", "window" or "pane".');
  if (scope === undefined || scope === 'server') return ['-s'];
  if (global_) return scope === 'session' ? ['-g'] : ['-g', '-w'];
  if (scope === 'session') {
    const named = await findSession(tmux, { session_name: target }, purpose).catch((error: unknown) => {
      if (target === undefined || !/^\$\d+$/.test(target)) throw error;
      return target;
    });
    return ['-t', `${named}:`];
  }
  if (scope === 'window') {
    assertId(target, scope, /^@\d+$/, '@1');
    return ['-w', '-t', await findWindow(tmux, { window_id: target }, purpose)];
  }
  assertId(target, scope, /^%\d+$/, '%1');
  return ['-p', '-t', await findPane(tmux, { pane_id: target }, purpose)];
}

function assertId(target: string | undefined, scope: Scope, form: RegExp, example: string): void {
  if (target !== undefined && !form.test(target))
    throw new Error(`With scope ${scope}, target is an id such as ${example}.`);
}

/** Whether an option whose own scope is `own` can be set in the scope `wanted`. Panes take window options. */
export function scopeFits(own: Scope | undefined, wanted: Scope | undefined): boolean {
  return wanted === own || (own === 'window' && wanted === 'pane');
}

/** The scope of a built-in option or hook. tmux uses that scope, whatever flags it is given. */
export async function scopeOf(tmux: Tmux, option: string): Promise<Scope> {
  const name = option.replace(/\[\d+\]$/, '');
  const tables = [
    ['show-options', '-s'],
    ['show-options', '-gH'],
    ['show-options', '-gwH'],
  ];
  const output = await tmux.run(...tables.flatMap((table) => [table, ['display-message', '-p', '=']]));
  const at = output
    .split(/^=$/m)
    .findIndex((table) => table.split('\n').some((line) => line.split(/[ []/, 1)[0] === name));
  const scope = (['server', 'session', 'window'] as const)[at];
  if (!scope)
    throw new Error(`tmux has no option or hook "${name}". The name of a user option starts with @.`);
  return scope;
}

/**
 * The flags for reading or setting an option. They always name the target, so that tmux never picks a session
 * or a window by itself.
 */
export async function flagsForOption(
  tmux: Tmux,
  option: string,
  place: Place,
  purpose: Purpose,
): Promise<string[]> {
  if (option.startsWith('@')) {
    return flagsFor(
      tmux,
      { ...place, scope: place.scope ?? (place.global_ && !place.target ? 'session' : undefined) },
      purpose,
    );
  }
  const own = await scopeOf(tmux, option);
  // Given a target, tmux finds the session, the window or the pane that the option belongs to from there.
  const fits = scopeFits(own, place.scope);
  return flagsFor(tmux, { ...place, scope: fits || place.target !== undefined ? place.scope : own }, purpose);
}
