import { homedir } from 'node:os';
import { readIfThere } from '../system/files';
import { type Ran, runProgram } from '../system/run';
import type { AgentDefinition } from './definition';

const commandMs = 60_000;

/** Whether the agent has Termspan in its own configuration. */
export function isRegistered(agent: AgentDefinition, home: string, env = process.env): boolean {
  const registration = agent.registration?.(home, env);
  return registration?.sign.test(readIfThere(registration.file) ?? '') ?? false;
}

/** Runs one of an agent's own commands, outside any project whose configuration it might read. */
export function runAgentCommand({ program }: Pick<AgentDefinition, 'program'>, args: string[]): Promise<Ran> {
  return runProgram({ program, args, cwd: homedir(), timeoutMs: commandMs });
}
