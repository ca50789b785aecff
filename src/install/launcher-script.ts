// The text of the launcher: the script in ~/.termspan/bin that runs the CLI on an editor's own runtime.
import { quote } from '../system/shells';

export interface LauncherFacts {
  cli: string;
  /** Editors' own programs, which run JavaScript too. The first that still exists is used. */
  runtimes: string[];
  /**
   * The editor's TERMSPAN_RUNTIME_DIR, if it has one. It is written into the script, since agents strip the variable.
   */
  runtimeFolder?: string;
}

const missing = 'termspan: the editor that it runs on has moved. Open the editor once, and try again.';

const inWsl =
  'termspan: this is WSL, whose programs cannot reach a window on Windows. ' +
  'Run "WSL: Reopen Folder in WSL", and install Termspan there.';

/** Git Bash does not find termspan.cmd by the name "termspan". WSL inherits PATH, and so finds this file too. */
export function gitBashLauncher({ cli, runtimes, runtimeFolder }: LauncherFacts): string {
  const slashed = (path: string): string => path.replaceAll('\\', '/');
  const guard = `[ -z "$WSL_DISTRO_NAME" ] || { echo '${inWsl}' >&2; exit 127; }\n`;
  return shLauncher({ cli: slashed(cli), runtimes: runtimes.map(slashed), runtimeFolder }, guard);
}

export function shLauncher({ cli, runtimes, runtimeFolder }: LauncherFacts, guard = ''): string {
  const folder =
    runtimeFolder &&
    `[ -n "$TERMSPAN_RUNTIME_DIR" ] || export TERMSPAN_RUNTIME_DIR=${quote('sh', runtimeFolder)}\n`;
  return `#!/bin/sh
# Written by the Termspan extension, format 1. Changes are overwritten.
${guard}${folder ?? ''}for runtime in ${runtimes.map((runtime) => quote('sh', runtime)).join(' ')}; do
  [ -x "$runtime" ] && ELECTRON_RUN_AS_NODE=1 exec "$runtime" ${quote('sh', cli)} "$@"
done
command -v node >/dev/null && exec node ${quote('sh', cli)} "$@"
echo '${missing}' >&2
exit 127
`;
}

/** cmd.exe reads a script in the console's code page, so a profile folder is written as its variable. */
export function cmdLauncher({ cli, runtimes, runtimeFolder }: LauncherFacts, profile: string): string {
  const path = (text: string): string =>
    text.toLowerCase().startsWith(`${profile.toLowerCase()}\\`)
      ? `%USERPROFILE%${text.slice(profile.length).replaceAll('%', '%%')}`
      : text.replaceAll('%', '%%');
  return [
    '@echo off',
    'rem Written by the Termspan extension, format 1. Changes are overwritten.',
    // The registry can turn delayed expansion on, which would eat each "!" in a path or an argument.
    'setlocal EnableExtensions DisableDelayedExpansion',
    ...(runtimeFolder
      ? [`if not defined TERMSPAN_RUNTIME_DIR set "TERMSPAN_RUNTIME_DIR=${path(runtimeFolder)}"`]
      : []),
    // A bare "node" would be looked for in the working directory first, and match a node.js there.
    'for %%N in (node.exe) do set "TERMSPAN_ON=%%~$PATH:N"',
    ...runtimes
      .toReversed()
      .map((runtime) => `if exist "${path(runtime)}" set "TERMSPAN_ON=${path(runtime)}"`),
    `if not defined TERMSPAN_ON (echo ${missing}>&2& exit /b 127)`,
    'set ELECTRON_RUN_AS_NODE=1',
    // The exit is on the same line. Otherwise cmd.exe would read on from the same byte, in a file that an update may
    // have rewritten.
    `"%TERMSPAN_ON%" "${path(cli)}" %* & call exit /b %%errorlevel%%`,
    '',
  ].join('\r\n');
}
