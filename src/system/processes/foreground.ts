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

/** The options of a shell that take the next argument as their value. */
const takesValue = /^(--init-file|--rcfile|--init-command|--features|-C|[-+][oO])$/;
/** The programs that draw a console on Windows. They are children of whatever runs in it. */
const consoleHost = /^(conhost|OpenConsole)\.exe$/i;

/**
 * What is in the foreground of the terminal that process `pid` runs in. A shell that runs a builtin such as
 * `read` looks as if it were at its prompt. If the system does not answer, the terminal counts as busy.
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
 * Windows has no foreground group, so there a shell counts as busy while it has a child. VS Code 1.139 uses the
 * same test. The child may be another shell, as for a .cmd file or in Git Bash, so the search goes down to the
 * first process that is not a shell.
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

/** A shell that was given no script or command to run is at its prompt. Anything else is a program. */
function classify(info: ProcessInfo): Foreground {
  const shell = shellOf(info.name);
  const operands = info.argv
    .slice(1)
    .filter((arg, at, all) => !/^[-+]/.test(arg) && !takesValue.test(all[at - 1] ?? ''));
  // VS Code passes PowerShell its shell integration as a command with -noexit, and so do profiles that set it up.
  const staysAtPrompt = shell === 'powershell' && info.argv.some((arg) => /^-noexit$/i.test(arg));
  if (shell && !info.forked && (operands.length === 0 || staysAtPrompt)) return { shell, shellProcess: info };
  return { program: [info.name, ...operands].join(' ').slice(0, 200), process: info };
}
