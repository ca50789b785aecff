// Sets up a terminal whose shell runs our script directly, from its arguments. It is used when the user's usual
// shell gives no prompt to type at.
import { parse } from 'node:path';
import { isWindows, windowsProgram } from '../../system/platform';
import { findProgram } from '../../system/programs';
import { commandLine, shellOf } from '../../system/shells';
import type { NewTerminal } from '../host';
import { type Interpreter, isScriptShell, type ScriptShell } from '../script/job';

/**
 * The shells for which Termspan has no script, each with the arguments that make it run a file without its
 * start-up files.
 */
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
  /** The user's own shell, if that is another than `shell`. It runs the command itself. */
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
  // Without its start-up file, bash has the default history size, and would cut the user's history file short.
  const prompt = `HISTFILE=/dev/null exec ${commandLine(shell, [path, ...flags])}`;
  return { shellPath: path, shellArgs: [...flags, '-c', `${line}; ${prompt}`], env: { ENV: '' } };
}
