import { exitCodes, usage } from '../base/failure';
import { serverInfo } from '../wire/protocol';
import { type Commands, type Invocation, publicCommands } from './declaration';
import { columns, helpOn, overview } from './help-text';

export async function run({ words: [topic] }: Invocation, commands: Commands): Promise<number> {
  process.stdout.write(`${await textOn(topic, commands)}\n`);
  return exitCodes.ok;
}

async function textOn(topic: string | undefined, commands: Commands): Promise<string> {
  if (topic === undefined) return overview(commands);
  if (topic === '--version' || topic === '-v') return serverInfo.version;
  if (topic === 'tools') {
    const { catalog } = await import('../tools/catalog');
    return columns(catalog.map(({ name, toolset, description }) => [name, `[${toolset}] ${description}`]));
  }
  const found = publicCommands(commands).find(([name]) => name === topic);
  if (!found) throw usage(`There is no command "${topic}". See "termspan help".`);
  return helpOn(...found);
}
