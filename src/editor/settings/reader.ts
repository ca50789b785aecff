import * as vscode from 'vscode';
import { isMacOS, isWindows } from '../../system/platform';
import type { Desktop } from '../../tools/confirm/buttons';
import { declarations, type Levels, type SettingKey, type ValueOf } from './declarations';

// The linter allows getConfiguration in this file alone, because its `get` merges the levels. VS Code 1.99 ignores a
// workspace's value for a "machine" setting only if the key is written flat, and not if it is nested, as in
// {"termspan": {"tmux": …}}.

export function levelsOf(key: string): Levels {
  const { defaultValue, globalValue, workspaceValue } =
    vscode.workspace.getConfiguration().inspect(key) ?? {};
  return { preset: defaultValue, user: globalValue, workspace: workspaceValue };
}

export function setting<Key extends SettingKey>(key: Key): ValueOf<Key> {
  return declarations[key].resolve(levelsOf(key)) as ValueOf<Key>;
}

/** Writes to the user's settings. Undefined removes the key. */
export async function saveSetting(key: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration().update(key, value, vscode.ConfigurationTarget.Global);
}

/** VS Code reports a change to a nested key by its first part alone, so this fires for any setting under `section`. */
export function onDidChangeSettings(
  section: 'termspan' | 'terminal',
  listener: () => unknown,
): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration(section)) listener();
  });
}

/** The system that displays the window. No API tells that to a remote extension, but the default font reveals it. */
export function desktop(): Desktop {
  const font = setting('editor.fontFamily');
  if (font.startsWith('Consolas')) return 'windows';
  return /^(Menlo|'Droid Sans Mono')/.test(font) ? 'other' : 'unknown';
}

/** The name of this operating system in the keys of the editor's settings. */
export function systemName(): 'windows' | 'osx' | 'linux' {
  if (isWindows) return 'windows';
  return isMacOS ? 'osx' : 'linux';
}
