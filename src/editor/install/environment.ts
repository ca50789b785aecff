import { delimiter, join } from 'node:path';
import * as vscode from 'vscode';
import { claude } from '../../agents/claude';
import type { Home } from '../../install/home';
import { setting } from '../settings/reader';

/**
 * What new terminals get from Termspan. The values are constant and are set only when they differ,
 * since any change makes the editor ask to relaunch terminals.
 */
export function contributeEnvironment(
  collection: vscode.EnvironmentVariableCollection,
  home: Home | undefined,
  titlesReachTabs: boolean,
): void {
  const set = (
    how: 'prepend' | 'append' | 'replace',
    name: string,
    value: string | false | undefined,
  ): void => {
    if (!value) collection.delete(name);
    else if (collection.get(name)?.value !== value) collection[how](name, value);
  };
  const plugin = setting('termspan.claude.autoConnect') && home?.installation(claude.id).folder;
  const allow = plugin && setting('termspan.allowTitleAndNotify') ? delimiter + join(plugin, 'allow') : '';
  collection.description = 'Puts the termspan command on PATH, and connects Claude Code';
  set('prepend', 'PATH', home && home.bin + delimiter);
  set('append', 'CLAUDE_CODE_PLUGIN_DIRS', plugin && delimiter + plugin + allow);
  for (const [name, value] of Object.entries(claude.titlesOff?.env ?? {}))
    set('replace', name, plugin && titlesReachTabs && value);
}
