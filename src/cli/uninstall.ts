import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Adapter } from '../agents/adapter';
import { isRegistered, runAgentCommand } from '../agents/own-commands';
import { builtInAgents } from '../agents/registry';
import { Home } from '../install/home';
import { takeBack } from '../install/set-up/carry-out';
import { setUpRecord } from '../install/set-up/record';
import { exitCodes, Failure } from '../base/failure';

const removalOf = ({ connect }: Adapter): string[] => connect?.commands?.remove ?? [];

/**
 * Undoes Set Up, takes Termspan out of the agents, and then removes the launcher. Titles, logins and
 * checkpoints are the user's, so they stay.
 */
export async function run(): Promise<number> {
  const home = new Home();
  const registered = async (): Promise<Adapter[]> => {
    const agents = builtInAgents.filter(({ connect }) => connect?.commands);
    const answers = await Promise.all(agents.map((agent) => isRegistered(agent, home.account)));
    return agents.filter((_, at) => answers[at]);
  };
  const record = setUpRecord(home);
  const { problems } = await takeBack((await record.read()).done, home);
  if (problems.length > 0) throw new Failure(exitCodes.failed, problems.join('\n'));
  for (const agent of await registered()) await runAgentCommand(agent, removalOf(agent));
  // An agent that still lists Termspan needs the launcher, which answers it properly even with no window.
  const left = (await registered()).map((agent) => `"${[agent.program, ...removalOf(agent)].join(' ')}"`);
  if (left.length > 0)
    throw new Failure(
      exitCodes.failed,
      `The launcher stays while agents use it. Run ${left.join(' and ')}, and then this again.`,
    );
  // The manifest goes first, which tells an open window not to put the rest back.
  // On Windows a folder may stay until that window has stopped watching it, so a removal is tried again.
  for (const name of ['install.json', 'bin', 'agents', 'versions', basename(record.path)])
    rmSync(join(home.root, name), { recursive: true, force: true, maxRetries: 5 });
  process.stdout.write(`Removed the launcher from ${home.root}.\n`);
  return exitCodes.ok;
}
