import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Installation } from '../agents/adapter';
import type { Account } from '../agents/subject';
import { platform as thisPlatform, windowsProgram } from '../system/platform';
import type { Command } from '../system/run';

/** The layout of ~/.termspan. Agents' configurations point into it, so these places never move. */
export class Home {
  readonly root: string;
  readonly bin: string;
  readonly script: string;
  readonly launcher: Command;

  constructor(
    readonly user = homedir(),
    readonly platform = thisPlatform,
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

  /** The user, with this process's environment. */
  get account(): Account {
    return { home: this.user, env: process.env };
  }

  installation(agent: string): Installation {
    return { launcher: this.launcher, script: this.script, folder: join(this.root, 'agents', agent) };
  }
}
