import * as vscode from 'vscode';
import { isMacOS, isWindows } from '../../system/platform';
import type { Desktop } from '../../tools/confirm/buttons';
import { declarations, type Levels, type SettingKey, type ValueOf } from './declarations';

// The linter allows getConfiguration in this file alone. Its `get` merges the levels, and VS Code 1.99 keeps a
// workspace from a "machine" setting only where the key is written flat, not as {"termspan": {"tmux": …}}.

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

/** A nested key is reported by its first part alone, so this fires for any setting under `section`. */
export function onDidChangeSettings(
  section: 'termspan' | 'terminal',
  listener: () => unknown,
): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration(
    (change) => change.affectsConfiguration(section) && listener(),
  );
}

/** No API tells a remote extension which system shows the window, but the default font depends on it. */
export function desktop(): Desktop {
  const font = setting('editor.fontFamily');
  if (font.startsWith('Consolas')) return 'windows';
  return /^(Menlo|'Droid Sans Mono')/.test(font) ? 'other' : 'unknown';
}

/** This system, as the editor's settings spell it. */
export function systemName(): 'windows' | 'osx' | 'linux' {
  if (isWindows) return 'windows';
  return isMacOS ? 'osx' : 'linux';
}
