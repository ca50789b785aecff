import { contributes } from '../../package.json';
import { declarations, isDeclared } from '../../src/editor/settings/declarations';
import { fieldTable, typeName } from './fields';
import { blocks, code, table } from './markdown';

const setBy = {
  user: 'only you',
  guarded: 'you; a workspace can only restrict it',
  asked: 'you, or a workspace if you agree',
  anyone: 'you or a workspace',
};

export function settingsAndCommands(): string {
  const settings = Object.entries(contributes.configuration.properties).map(([name, setting]) => [
    code(name),
    typeName(setting),
    code(JSON.stringify(setting.default)),
    isDeclared(name) ? setBy[declarations[name].setBy] : '',
    setting.description,
  ]);
  const hidden = contributes.menus.commandPalette.map(({ command }) => command);
  const inPalette = contributes.commands
    .filter(({ command }) => !hidden.includes(command))
    .map(({ title, command }) => [title, code(command)]);
  return blocks(
    '## Settings',
    table(['Setting', 'Type', 'Default', 'Who can set it', 'Meaning'], settings),
    '## Commands',
    table(['In the Command Palette, after "Termspan:"', 'Id'], inPalette),
  );
}

export function agentFields(): string {
  const { items } = contributes.configuration.properties['termspan.agents'];
  return blocks('## The fields of an entry', fieldTable('Field', items));
}
