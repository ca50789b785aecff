import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { commands } from '../../src/cli/commands';
import { publicCommands, usageOf } from '../../src/cli/declaration';
import { readTextSync } from '../../src/system/files';
import { root } from '../places';
import { mcpServerLimits, socketLimits } from './limits';
import { blocks, code, table } from './markdown';
import { agentFields, settingsAndCommands } from './settings';
import { toolReference } from './tools';

const marker = '<!-- "npm run docs" writes what follows. -->';

function cliCommands(): string {
  const rows = publicCommands(commands).map(([name, command]) => [
    code(usageOf(name, command)),
    command.summary,
  ]);
  return blocks('## All commands', table(['After `termspan`', 'What it does'], rows));
}

const generated = {
  'architecture.md': socketLimits,
  'cli.md': cliCommands,
  'mcp-client.md': mcpServerLimits,
  'own-agents.md': agentFields,
  'settings.md': settingsAndCommands,
  'tools.md': toolReference,
};

/** Each generated page as it should be: its own text up to the marker, and then what is made from the source. */
export async function generatedPages(): Promise<[path: string, text: string][]> {
  return Promise.all(
    Object.entries(generated).map(async ([name, generate]): Promise<[string, string]> => {
      const filepath = join(root, 'docs', name);
      const [own] = (readTextSync(filepath) ?? '').split(marker);
      const options = { ...(await resolveConfig(filepath)), filepath };
      return [filepath, await format(`${own}\n${marker}\n\n${generate()}\n`, options)];
    }),
  );
}
