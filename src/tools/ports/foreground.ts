import { type Shell, shellOf } from '../../agents/shells';
import type { ProcessTable } from './processes';

/** It has one field, or none where the system does not tell. */
export interface Foreground {
  shell?: Shell;
  program?: string;
}

/**
 * What holds the keyboard of the terminal that process `pid` runs in: a shell that takes commands, or
 * something else. A builtin such as `read` passes for the prompt.
 */
export async function foregroundOf(processes: ProcessTable, pid: number): Promise<Foreground> {
  const root = await processes.get(pid);
  if (!root?.foreground || root.foreground < 0) return {};
  const leader = root.foreground === pid ? root : await processes.get(root.foreground);
  // The first process of a pipeline may end before the others.
  if (!leader) return { program: 'a command' };
  const shell = shellOf(leader.name);
  const operands = leader.argv
    .slice(1)
    .filter(
      (arg, at, all) => !/^[-+]/.test(arg) && !takesValue.test(all[at - 1] ?? '') && !integration.test(arg),
    );
  const program = [leader.name, ...operands].join(' ').slice(0, 200);
  return shell && !leader.forked && operands.length === 0 ? { shell } : { program };
}

/** How the editor hands PowerShell its shell integration. */
const integration = /^(try \{ )?\. ".*shellIntegration\.ps1"/;
const takesValue = /^(--init-file|--rcfile|--init-command|--features|-C|[-+][oO])$/;
