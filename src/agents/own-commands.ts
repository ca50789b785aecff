import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import type { AgentDefinition } from './definition';
import { commandLine } from './shells';

const commandMs = 60_000;

/** Whether the agent has Termspan in its own configuration. */
export function isRegistered(agent: AgentDefinition, home: string): boolean {
  const registration = agent.registration?.(home, process.env);
  try {
    return registration?.sign.test(readFileSync(registration.file, 'utf8')) ?? false;
  } catch {
    return false;
  }
}

/** Runs one of an agent's own commands. `failure` is the end of what it printed, if it failed. */
export function runAgentCommand(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<{ stdout: string; failure?: string }> {
  return new Promise((resolve) => {
    const options = { env, cwd: homedir(), timeout: commandMs, windowsHide: true };
    const done = (error: Error | null, stdout: string, stderr: string): void =>
      resolve({
        stdout,
        failure: error ? (`${stdout}${stderr}`.trim() || error.message).slice(-400) : undefined,
      });
    // npm installs agents on Windows as .cmd files, which only a shell can start.
    const child = /\.(cmd|bat)$/i.test(program)
      ? execFile(commandLine('cmd', [program, ...args]), { ...options, shell: true }, done)
      : execFile(program, args, options, done);
    child.stdin?.end();
  });
}
