import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { commandLine } from '../../agents/shells';
import { cleanEnvironment } from '../../wire/spawning';

const commandMs = 60_000;

/** Runs one of an agent's own commands. `failure` is the end of what it printed, if it failed. */
export function runAgentCommand(
  program: string,
  args: string[],
): Promise<{ stdout: string; failure?: string }> {
  return new Promise((resolve) => {
    const options = { env: cleanEnvironment(), cwd: homedir(), timeout: commandMs, windowsHide: true };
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
