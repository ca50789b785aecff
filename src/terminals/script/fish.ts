// The script for fish, tested with 3.6 and 4.6. fish has no subshells, so the command runs in the user's own
// shell, whose folder and variables are put back afterwards.
import { isWindows } from '../../system/platform';
import { quote } from '../../system/shells';
import type { Exports } from './exports';
import {
  type CommandWork,
  type LaunchWork,
  noPagerOrEditor,
  type QuotedPath,
  type RunFile,
  type Script,
} from './job';
import { beginMark, closing, exitCodeSlot, endReport, heading, opening } from './marks';

const quoted = (word: string): string => quote('fish', word);

/**
 * `__termspan_finish` also runs when the prompt returns, because Ctrl-C ends the whole script before its last
 * line.
 */
export function fishScript(script: Script): string {
  const { work } = script;
  const file = (name: RunFile): string => quoted(script.pathOf(name));
  const steps = 'words' in work ? launch(work) : command(work, file);
  const exists = `test -e ${file('began')}`;
  const go = file('go');
  // Node cannot open the named pipes of Cygwin and MSYS2, so on Windows the script polls for a plain file.
  const prepare = isWindows ? 'true' : `command mkfifo ${go}`;
  const wait = isWindows ? `while ${exists}; and not test -s ${go}; $__termspan_sleep 0.02; end; ` : '';
  return `test -e ${file('script')}; or exit
true >${file('began')}
${print(heading(script))}
set -g __termspan_control interactive
status is-full-job-control; and set __termspan_control full
function __termspan_finish --on-event fish_prompt
  set -l code $status
  contains -- "$__termspan_route" stream pipe; or set code ''
  functions -e __termspan_finish
  # Nothing has been saved yet if the script ended early.
  if set -q __termspan_start
  ${steps.after}
  end
  status job-control $__termspan_control
  ${exists}; and echo $code >${file('status')}
  test "$__termspan_route" = pipe; and ${exists}; and ${print(closing(script))} >>${file('output')}
  ${print(closing(script))}
  ${exists}; and true >${file('done')}
  ${print(endReport(script))}
  set -eg (set -gn | string match '__termspan_*')
end
# The command's PATH may lack these.
${['env', 'tee', ...(isWindows ? ['sleep', 'rm'] : [])].map((name) => `set -g __termspan_${name} (command -s ${name})`).join('\n')}
${script.display ? `${prepare}; or exit` : 'set -g __termspan_route stream'}
${steps.before}
${script.display ? `${exists}; and true >${file('ready')}` : ''}
${print(opening(script))}
${script.display ? `${wait}${exists}; and read -g __termspan_route <${go}${isWindows ? `; and $__termspan_rm ${go}` : ''}` : ''}
# A sourced file gets no job control, so its programs would not be seen in the foreground.
status job-control full
${print(beginMark(script.id))}
switch "$__termspan_route"
  case stream
    ${steps.run}
  case pipe
    ${steps.run}${'words' in work ? '' : ` 2>&1 | $__termspan_tee -a ${file('output')}\n    __termspan_return $pipestatus[1]`}
end
__termspan_finish
`;
}

interface Steps {
  before: string;
  run: string;
  after: string;
}

function print(text: string): string {
  return `printf %s ${text
    .split(exitCodeSlot)
    .map((part) => `''${quoted(part)}`)
    .join(`"$code"`)}`;
}

function launch({ words, honoursAliases }: LaunchWork): Steps {
  return {
    before: '',
    run: [...(honoursAliases ? [] : ['command']), ...words.map(quoted)].join(' '),
    after: '',
  };
}

/** Whether the command has a word that changes the shell in a way that cannot be undone, and so needs a new fish. */
function needsChild({ command, exports }: CommandWork): boolean {
  // In the editor, exports carry over between commands, so the effects of the words other than exec may last too.
  const words = exports ? 'exec' : 'exec|umask|ulimit|function|alias|abbr|source|set';
  return new RegExp(`(^|[;&|(]|\\b(and|or|not|begin|if|else|while) )[ \\t]*(${words})(\\s|$)`, 'm').test(
    command,
  );
}

function command(work: CommandWork, file: QuotedPath): Steps {
  const { cwd, exports } = work;
  // direnv's hook for the prompt also adds one for a change of folder, which it removes while a command runs.
  const direnv = 'functions -q __direnv_export_eval; and __direnv_export_eval; functions -e __direnv_cd_hook';
  const before = `function __termspan_return; return $argv; end
function __termspan_cd; builtin cd $argv; end
function __termspan_exports
  for name in (set -gxn | string match -rv '^(PWD|SHLVL|_)$')
    echo set -gx $name (string escape -- $$name)
  end
end
set -g __termspan_saved (__termspan_exports)
set -g __termspan_names (set -gxn)
set -g __termspan_start $PWD
set -g __termspan_command ${needsChild(work) ? '(status fish-path)' : 'source'} ${file('command')}
${cwd ? `if builtin cd ${quoted(cwd)} 2>/dev/null; ${direnv}; else; set __termspan_command __termspan_cd ${quoted(cwd)}; end` : ''}
${exporting(noPagerOrEditor)}
${exporting(exports ?? {})}
${exports ? `$__termspan_env -0 >${file('before')}` : ''}`;
  const after = `${exports ? `test -e ${file('began')}; and pwd >${file('cwd')}; and $__termspan_env -0 >${file('after')}` : ''}
  builtin cd $__termspan_start 2>/dev/null
  for name in (set -gxn)
    contains -- $name $__termspan_names; or set -eg $name
  end
  set -l now (__termspan_exports)
  for line in $__termspan_saved
    contains -- $line $now; or eval $line
  end
  functions -e __termspan_exports __termspan_return __termspan_cd`;
  return { before, run: '$__termspan_command', after };
}

function exporting(exports: Exports): string {
  return Object.entries(exports)
    .map(([name, { value, around }]) => {
      if (around) return `set -gx ${name} ${quoted(around[0])}"$${name}"${quoted(around[1])}`;
      // A universal variable would show through a removed global one, but not through one that is not exported.
      return value === undefined ? `set -q ${name}; and set -gu ${name}` : `set -gx ${name} ${quoted(value)}`;
    })
    .join('\n');
}
