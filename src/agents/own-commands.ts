import { homedir } from 'node:os';
import { cleanEnvironment } from '../system/environment';
import { readBytes } from '../system/files';
import { type ProgramResult, runProgram } from '../system/run';
import type { Adapter } from './adapter';
import type { Account } from './subject';

const commandMs = 60_000;

/** Whether the agent has Termspan in its own configuration. */
export async function isRegistered(agent: Adapter, account: Account): Promise<boolean> {
  const registration = agent.connect?.registration?.(account);
  // What cannot be read here, the agent cannot read either.
  const bytes = registration && (await readBytes(registration.file).catch(() => undefined));
  return registration?.sign.test(String(bytes ?? '')) ?? false;
}

/** Runs one of an agent's own commands, outside any project whose configuration it might read. */
export function runAgentCommand(
  { program }: Pick<Adapter, 'program'>,
  args: string[],
  env: NodeJS.ProcessEnv = {},
): Promise<ProgramResult> {
  return runProgram(
    { program, args, cwd: homedir(), timeoutMs: commandMs },
    { ...cleanEnvironment(), ...env },
  );
}
