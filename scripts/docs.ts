import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { contributes } from '../package.json';
import { commands } from '../src/cli/commands';
import { publicCommands, usageOf } from '../src/cli/declaration';
import { declarations, isDeclared } from '../src/editor/settings/declarations';
import { readIfThere } from '../src/system/files';
import { catalog } from '../src/tools/catalog';
import { root } from './places';
import { argumentsOf } from './surface';

const marker = '<!-- "npm run docs" writes what follows. -->';
const code = (text: string): string => `\`${text}\``;
const table = (head: string[], rows: string[][]): string =>
  [head, head.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

function toolTable(tools: typeof catalog): string {
  return table(
    ['Tool', 'Toolset', 'Hints', 'Arguments', 'What it does'],
    tools.map((tool) => [
      code(tool.name),
      tool.toolset,
      Object.entries(tool.hints)
        .flatMap(([hint, on]) => (on ? [hint.replace('Hint', '')] : []))
        .join(', '),
      argumentsOf(tool)
        .map(({ name, required, preset }) => code(name + (required ? '' : preset ? `=${preset}` : '?')))
        .join(' '),
      tool.description.replace(/^tmux: (.)/, (_, first: string) => first.toUpperCase()),
    ]),
  );
}

const setBy = {
  user: 'you alone',
  guarded: 'you; a workspace can only narrow',
  asked: 'you, or a workspace if you agree',
  anyone: 'you or a workspace',
};

const isTmux = ({ description }: { description: string }): boolean => description.startsWith('tmux');

const generated = {
  'cli.md': () => {
    const rows = publicCommands(commands).map(([name, command]) => [
      code(usageOf(name, command)),
      command.summary,
    ]);
    return `## All commands\n\n${table(['After `termspan`', 'What it does'], rows)}`;
  },
  'tools.md': () =>
    `## Editor tools\n\n${toolTable(catalog.filter((tool) => !isTmux(tool)))}\n\n## tmux tools\n\n${toolTable(catalog.filter(isTmux))}`,
  'settings.md': () => {
    const settings = Object.entries(contributes.configuration.properties).map(([name, one]) => [
      code(name),
      code(JSON.stringify(one.default)),
      isDeclared(name) ? setBy[declarations[name].setBy] : '',
      one.description,
    ]);
    const hidden = contributes.menus.commandPalette.map(({ command }) => command);
    const inPalette = contributes.commands
      .filter(({ command }) => !hidden.includes(command))
      .map(({ title, command }) => [title, code(command)]);
    return `## Settings\n\n${table(['Setting', 'Default', 'Set by', 'Meaning'], settings)}\n\n## Commands\n\n${table(['In the palette, after "Termspan:"', 'Id'], inPalette)}`;
  },
};

/** Each generated page as it should be: its own text up to the marker, and then its tables. */
export async function generatedPages(): Promise<[path: string, text: string][]> {
  return Promise.all(
    Object.entries(generated).map(async ([name, tables]): Promise<[string, string]> => {
      const filepath = join(root, 'docs', name);
      const [own] = (readIfThere(filepath) ?? '').split(marker);
      return [
        filepath,
        await format(`${own}\n${marker}\n\n${tables()}\n`, { ...(await resolveConfig(filepath)), filepath }),
      ];
    }),
  );
}
