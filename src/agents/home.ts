import { homedir } from 'node:os';
import { join, win32 } from 'node:path';
import type { Command, Installation } from './definition';

const systemPrograms = {
  cmd: 'cmd.exe',
  rundll32: 'rundll32.exe',
  taskkill: 'taskkill.exe',
  powershell: 'WindowsPowerShell\\v1.0\\powershell.exe',
};

/** Windows looks for a bare name in the working directory first, which may be anyone's project. */
export function windowsProgram(name: keyof typeof systemPrograms, env = process.env): string {
  return win32.join(env.SystemRoot ?? 'C:\\Windows', 'System32', systemPrograms[name]);
}

/** The layout of ~/.termspan. Agents' configurations point into it, so these places never move. */
export class Home {
  readonly root: string;
  readonly bin: string;
  readonly script: string;
  readonly launcher: Command;

  constructor(
    readonly user = homedir(),
    readonly platform = process.platform,
  ) {
    this.root = join(user, '.termspan');
    this.bin = join(this.root, 'bin');
    this.script = join(this.bin, platform === 'win32' ? 'termspan.cmd' : 'termspan');
    // Agents spawn with no shell, and Windows cannot start a .cmd file that way. After "call", cmd.exe
    // leaves the quotes around a path with spaces alone.
    this.launcher =
      platform === 'win32'
        ? { command: windowsProgram('cmd'), args: ['/d', '/c', 'call', this.script] }
        : { command: this.script, args: [] };
  }

  installation(agent: string): Installation {
    return { launcher: this.launcher, script: this.script, folder: join(this.root, 'agents', agent) };
  }
}
