import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Home } from '../agents/home';
import { knownAgents } from '../agents/known';
import { isRegistered, runAgentCommand } from '../agents/own-commands';
import { cleanEnvironment, findProgram } from '../wire/spawning';
import { exitCodes, Failure } from './exit';
import { parseOptions } from './options';

/** Takes Termspan out of the agents, and then removes the launcher. Titles and logins are the user's, and stay. */
export async function run(args: string[]): Promise<number> {
  parseOptions('uninstall', args, {});
  const home = new Home();
  const registered = (): typeof knownAgents => knownAgents.filter((agent) => isRegistered(agent, home.user));
  for (const { program, disconnect = [] } of registered()) {
    const path = findProgram(program);
    if (path) await runAgentCommand(path, disconnect, cleanEnvironment());
  }
  // With no window, the launcher still answers an agent properly. Without the launcher, the entry would be broken.
  const left = registered().map(({ program, disconnect = [] }) => `"${[program, ...disconnect].join(' ')}"`);
  if (left.length > 0)
    throw new Failure(
      exitCodes.failed,
      `The launcher stays while agents use it. Run ${left.join(' and ')}, and then this again.`,
    );
  for (const name of ['bin', 'agents', 'versions', 'install.json'])
    rmSync(join(home.root, name), { recursive: true, force: true });
  process.stdout.write(`Removed the launcher from ${home.root}.\n`);
  return exitCodes.ok;
}
