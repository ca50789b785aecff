import { type Shell, shellOf } from '../shells';
import type { ProcessInfo, ProcessTable } from './table';

/** Either a shell at its prompt, or a program with its command line. Neither, if the terminal has ended. */
export interface Foreground {
  shell?: Shell;
  program?: string;
  /** The program's process, where it is known. */
  process?: ProcessInfo;
  shellProcess?: ProcessInfo;
}

const takesValue = /^(--init-file|--rcfile|--init-command|--features|-C|[-+][oO])$/;
/** The programs that draw a console on Windows. They are children of whatever runs in it. */
const consoleHost = /^(conhost|OpenConsole)\.exe$/i;

/**
 * What holds the keyboard of the terminal that process `pid` runs in. A builtin such as `read` passes for
 * the prompt. If the system does not answer, the terminal is not called idle.
 */
export async function foregroundOf(processes: ProcessTable, pid: number): Promise<Foreground> {
  try {
    const root = await processes.get(pid);
    if (!root) return {};
    return await (root.foreground === undefined ? byChildren(processes, root) : byGroup(processes, root));
  } catch {
    return { program: 'something that could not be identified' };
  }
}

async function byGroup(processes: ProcessTable, root: ProcessInfo): Promise<Foreground> {
  if (!root.foreground || root.foreground < 0) return {};
  const leader = root.foreground === root.pid ? root : await processes.get(root.foreground);
  // The first process of a pipeline may end before the others.
  if (!leader) return { program: 'a command' };
  const found = classify(leader);
  if (found.shell !== 'powershell') return found;
  // PowerShell has no job control, so its programs run in its own group.
  const program = (await processes.children(leader.pid)).findLast(({ group }) => group === leader.group);
  return program ? classify(program) : found;
}

/**
 * On Windows a shell is busy while it has a child, which is the editor's own test too. A shell may stand
 * between, as for a .cmd file or in Git Bash, so the search goes down to the first program that is none.
 */
async function byChildren(processes: ProcessTable, root: ProcessInfo): Promise<Foreground> {
  let current = root;
  for (let shell = shellOf(current.name); shell; shell = shellOf(current.name)) {
    const [newest] = (await processes.children(current.pid))
      .filter(({ name, pid }) => !consoleHost.test(name) && pid !== current.pid)
      .sort((a, b) => Number(b.start) - Number(a.start));
    // A profile's own arguments, as in "cmd /k setup.bat", do not make its shell a program.
    if (!newest) return current === root ? { shell, shellProcess: root } : classify(current);
    current = newest;
  }
  return classify(current);
}

function classify(info: ProcessInfo): Foreground {
  const shell = shellOf(info.name);
  const operands = info.argv
    .slice(1)
    .filter((arg, at, all) => !/^[-+]/.test(arg) && !takesValue.test(all[at - 1] ?? ''));
  // This is how the editor hands PowerShell its shell integration, and how a profile sets it up.
  const staysAtPrompt = shell === 'powershell' && info.argv.some((arg) => /^-noexit$/i.test(arg));
  if (shell && !info.forked && (operands.length === 0 || staysAtPrompt)) return { shell, shellProcess: info };
  return { program: [info.name, ...operands].join(' ').slice(0, 200), process: info };
}
