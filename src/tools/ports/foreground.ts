import { type Shell, shellOf } from '../../agents/shells';
import type { ProcessTable } from './processes';

export type Foreground = { shell: Shell } | { program: string };

/**
 * What holds the keyboard of the terminal that process `pid` runs in: a shell that takes commands, or
 * something else. Nothing where the system does not tell. A builtin such as `read` passes for the prompt.
 */
export async function foregroundOf(processes: ProcessTable, pid: number): Promise<Foreground | undefined> {
  const root = await processes.get(pid);
  if (!root?.foreground || root.foreground < 0) return undefined;
  const leader = root.foreground === pid ? root : await processes.get(root.foreground);
  // The first process of a pipeline may end before the others.
  if (!leader) return { program: 'a command' };
  const shell = shellOf(leader.name);
  const operands = leader.argv
    .slice(1)
    .filter((arg, at, all) => !/^[-+]/.test(arg) && !takesValue.test(all[at - 1] ?? ''));
  const program = [leader.name, ...operands].join(' ').slice(0, 200);
  return shell && !leader.forked && operands.length === 0 ? { shell } : { program };
}

const takesValue = /^(--init-file|--rcfile|--init-command|--features|-C|[-+][oO])$/;
