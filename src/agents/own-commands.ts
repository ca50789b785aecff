import { homedir } from 'node:os';
import { readBytes } from '../system/files';
import { type Ran, runProgram } from '../system/run';
import type { AgentDefinition } from './definition';

const commandMs = 60_000;

/** Whether the agent has Termspan in its own configuration. */
export async function isRegistered(
  agent: AgentDefinition,
  home: string,
  env = process.env,
): Promise<boolean> {
  const registration = agent.registration?.(home, env);
  // What cannot be read here, the agent cannot read either.
  const bytes = registration && (await readBytes(registration.file).catch(() => undefined));
  return registration?.sign.test(String(bytes ?? '')) ?? false;
}

/** Runs one of an agent's own commands, outside any project whose configuration it might read. */
export function runAgentCommand({ program }: Pick<AgentDefinition, 'program'>, args: string[]): Promise<Ran> {
  return runProgram({ program, args, cwd: homedir(), timeoutMs: commandMs });
}
