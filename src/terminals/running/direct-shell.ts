// A terminal whose process is the run itself, for when the user's own shell gives no prompt to type at.
import { parse } from 'node:path';
import { isWindows, windowsProgram } from '../../system/platform';
import { findProgram } from '../../system/programs';
import { commandLine, shellOf } from '../../system/shells';
import type { NewTerminal } from '../host';
import { type Interpreter, isScriptShell, type ScriptShell } from '../script/job';

/** The shells that run none of our scripts, with what makes each run a file and no start-up file. */
const otherShells: Record<string, { args: string[]; ending?: string }> = {
  nu: { args: ['--no-config-file'] },
  xonsh: { args: ['--no-rc'], ending: '.xsh' },
  elvish: { args: [] },
  csh: { args: ['-f'] },
  tcsh: { args: ['-f'] },
  murex: { args: [] },
  osh: { args: [] },
  ysh: { args: [] },
  ion: { args: [] },
  yash: { args: [] },
  cmd: { args: ['/d', '/q', '/c'], ending: '.cmd' },
};

const withoutStartUp: Record<ScriptShell, string[]> = {
  bash: ['--norc', '--noprofile', '-i'],
  zsh: ['-f', '-i'],
  sh: ['-i'],
  fish: ['--no-config'],
  powershell: ['-NoProfile'],
};

export interface DirectShell {
  shell: ScriptShell;
  path: string;
  /** The user's own shell, where that is another. */
  interpreter?: Interpreter;
}

export function interpreterFor(shellPath: string): Interpreter | undefined {
  const name = parse(shellPath).name.toLowerCase();
  const other = Object.hasOwn(otherShells, name) ? otherShells[name] : undefined;
  return other && { words: [shellPath, ...other.args], ending: other.ending };
}

/** The default profile's shell if it runs our scripts, and otherwise the system's. */
export function directShell(defaultShell: string): DirectShell {
  const shell = shellOf(defaultShell);
  if (isScriptShell(shell)) return { shell, path: defaultShell };
  const interpreter = interpreterFor(defaultShell);
  if (isWindows)
    return { shell: 'powershell', path: findProgram('pwsh') ?? windowsProgram('powershell'), interpreter };
  const bash = findProgram('bash');
  return bash ? { shell: 'bash', path: bash, interpreter } : { shell: 'sh', path: '/bin/sh', interpreter };
}

/** The terminal runs `line`, and then stays at a prompt, so that it can be read and used again. */
export function directTerminal(
  { shell, path }: DirectShell,
  line: string,
  withProfile: boolean,
): NewTerminal {
  const flags = withProfile ? [] : withoutStartUp[shell];
  if (shell === 'powershell')
    return { shellPath: path, shellArgs: ['-NoLogo', ...flags, '-NoExit', '-Command', line] };
  if (shell === 'fish') return { shellPath: path, shellArgs: [...flags, '--init-command', line] };
  // With its default size for the history, bash would cut the user's own history file short.
  const prompt = `HISTFILE=/dev/null exec ${commandLine(shell, [path, ...flags])}`;
  return { shellPath: path, shellArgs: [...flags, '-c', `${line}; ${prompt}`], env: { ENV: '' } };
}
