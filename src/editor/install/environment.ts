import { delimiter, join } from 'node:path';
import * as vscode from 'vscode';
import { configuration } from '../settings';
import { showsSequences } from '../titles/sequences';
import type { Home } from '../../agents/home';

/**
 * What new terminals get from Termspan. The values are constant and are set only when they differ,
 * since any change makes the editor ask to relaunch terminals.
 */
export function contributeEnvironment(
  collection: vscode.EnvironmentVariableCollection,
  home: Home | undefined,
): void {
  const set = (
    how: 'prepend' | 'append' | 'replace',
    name: string,
    value: string | false | undefined,
  ): void => {
    if (!value) collection.delete(name);
    else if (collection.get(name)?.value !== value) collection[how](name, value);
  };
  const plugin = configuration().get('claude.autoConnect') === true && home?.installation('claude').folder;
  const allow =
    plugin && configuration().get('allowTitleAndNotify') === true ? delimiter + join(plugin, 'allow') : '';
  collection.description = 'Puts the termspan command on PATH, and connects Claude Code';
  set('prepend', 'PATH', home && home.bin + delimiter);
  set('append', 'CLAUDE_CODE_PLUGIN_DIRS', plugin && delimiter + plugin + allow);
  set('replace', 'CLAUDE_CODE_DISABLE_TERMINAL_TITLE', plugin && showsSequences() && '1');
}
