// The script for fish. It has no subshells, so the command runs in the user's own fish, which is put back afterwards.
import { quote } from '../../system/shells';
import type { Exports } from './exports';
import { type CommandWork, type LaunchWork, noPagerOrEditor, type RunFile, type Script } from './job';
import { beginMark, closing, codeHere, farewell, heading, opening } from './marks';

type File = (name: RunFile) => string;

const quoted = (word: string): string => quote('fish', word);

/** `finish` is called as the prompt returns too, since Ctrl-C ends the whole script. */
export function fishScript(script: Script): string {
  const { work } = script;
  const file = (name: RunFile): string => quoted(script.pathOf(name));
  const steps = 'words' in work ? launch(work) : command(work, file);
  const exists = `test -e ${file('began')}`;
  return `test -e ${file('script')}; or exit
true >${file('began')}
${print(heading(script))}
set -g __termspan_control interactive
status is-full-job-control; and set __termspan_control full
function __termspan_finish --on-event fish_prompt
  set -l code $status
  functions -e __termspan_finish
  ${steps.after}
  status job-control $__termspan_control
  ${exists}; and echo $code >${file('status')}
  test "$__termspan_route" = pipe; and ${exists}; and ${print(closing(script))} >>${file('output')}
  ${print(closing(script))}
  ${exists}; and true >${file('done')}
  ${print(farewell(script))}
  set -eg (set -gn | string match '__termspan_*')
end
${steps.before}
${script.display ? `${exists}; and command mkfifo ${file('go')}; and true >${file('ready')}` : 'set -g __termspan_route stream'}
${print(opening(script))}
${script.display ? `${exists}; and read -g __termspan_route <${file('go')}` : ''}
# A sourced file gets no job control, so its programs would not be seen in the foreground.
status job-control full
${print(beginMark(script.id))}
switch "$__termspan_route"
  case stream
    ${steps.run}
  case pipe
    ${steps.run}${'words' in work ? '' : ` 2>&1 | command tee -a ${file('output')}\n    __termspan_return $pipestatus[1]`}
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
    .split(codeHere)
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

function command({ cwd, exports }: CommandWork, file: File): Steps {
  const direnv = 'functions -q __direnv_export_eval; and direnv export fish | source';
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
set -g __termspan_command source ${file('command')}
${cwd ? `if builtin cd ${quoted(cwd)} 2>/dev/null; ${direnv}; else; set __termspan_command __termspan_cd ${quoted(cwd)}; end` : ''}
${exporting(noPagerOrEditor)}
${exporting(exports ?? {})}
${exports ? `command env -0 >${file('before')}` : ''}`;
  const after = `${exports ? `test -e ${file('began')}; and pwd >${file('cwd')}; and /usr/bin/env -0 >${file('after')}` : ''}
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
