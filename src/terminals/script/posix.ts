// The script for bash, zsh and sh, tested with bash 5.2, zsh 5.9 and dash 0.5. A backslash before a command's
// name keeps the user's aliases from applying.
import { isWindows } from '../../system/platform';
import { singleQuoted as quoted } from '../../system/shells';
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

export function posixScript(script: Script): string {
  const { work } = script;
  const file = (name: RunFile): string => quoted(script.pathOf(name));
  const body = 'words' in work ? launch(script, work, file) : command(script, work, file);
  // A line that the shell reads late, after its call has given up, finds no folder and does nothing.
  return `if { \\true >|${file('began')}; } 2>/dev/null; then\n${print(heading(script))}\n${body}\nfi\n`;
}

/** The folder is removed early when a call ends, so nothing may complain of a missing file. */
const quietly = (line: string): string => `{ ${line}; } 2>/dev/null`;

function print(text: string): string {
  return `\\printf %s ${text.split(exitCodeSlot).map(quoted).join('"${termspan_code-}"')}`;
}

/** Prints the opening, and waits until Termspan is reading the output. It leaves the answer in termspan_route. */
function handshake(script: Script, file: QuotedPath, meanwhile = '\\true'): string {
  if (!script.display) return `${print(opening(script))}; termspan_route=stream`;
  const go = file('go');
  // Git Bash only imitates a named pipe, and Node cannot open that.
  const prepare = isWindows ? '\\true' : `\\command -p mkfifo ${go}`;
  const wait = isWindows
    ? `while [ -e ${file('began')} ] && [ ! -s ${go} ]; do \\command -p sleep 0.02; done; `
    : '';
  const acknowledge = isWindows ? `; \\command -p rm -f ${go}` : '';
  return [
    'termspan_route=',
    `${quietly(`${prepare} && \\true >|${file('ready')}`)} && ${print(opening(script))}`,
    quietly(`${meanwhile}; ${wait}\\read -r termspan_route <${go}${acknowledge}`),
  ].join('\n');
}

function launch(script: Script, { words, honoursAliases }: LaunchWork, file: QuotedPath): string {
  const [program = '', ...args] = words;
  // An alias applies only to a word without quotes.
  const name = honoursAliases && /^[\w.+-]+$/.test(program) ? program : quoted(program);
  const line = [...(honoursAliases ? [] : ['\\command']), name, ...args.map(quoted)].join(' ');
  return `${handshake(script, file)}
case $termspan_route in stream | pipe)
  ${print(beginMark(script.id))}
  \\eval ${quoted(line)} && termspan_code=0 || termspan_code=$?
  ${quietly(`\\echo $termspan_code >|${file('status')}`)} || \\true
  ${print(closing(script))}
esac
${quietly(`\\true >|${file('done')}`)} || \\true
${print(endReport(script))}
\\unset termspan_route termspan_code`;
}

/**
 * The outer subshell prepares the command and reports its end. The inner subshell runs the command, so whatever
 * ends the command, such as `exit`, ends only that one.
 */
function command(script: Script, work: CommandWork, file: QuotedPath): string {
  const { cwd, exports } = work;
  const pipe = quoted(`${script.pathOf('output')}.pipe`);
  const direnv = script.shell === 'sh' ? '' : '\\typeset -f _direnv_hook >/dev/null && _direnv_hook';
  return `(
\\set +eux
\\trap : INT
termspan_lost=
${cwd ? `cd ${quoted(cwd)} 2>/dev/null || termspan_lost=1\n${direnv}` : ''}
${exports ? `termspan_exports() { ${listingExports(script, file)}; }` : ''}
${exporting(noPagerOrEditor)}
${exporting(exports ?? {})}
${exports?.VIRTUAL_ENV?.value ? deactivate : ''}
${handshake(script, file, exports && `termspan_exports >|${file('before')}`)}
case $termspan_route in
  stream) ;;
  pipe) \\command -p mkfifo ${pipe}; \\command -p tee -a ${file('output')} <${pipe} & \\exec >${pipe} 2>&1 ;;
  *) \\exit 0 ;;
esac
${print(beginMark(script.id))}
(
${cwd ? `[ -z "$termspan_lost" ] || { cd ${quoted(cwd)}; \\exit; }` : ''}
${interruptTrap(script, file)}
${exports ? exitTrap(file) : ''}
${invocation(script, work, file)}
${exports ? quietly('termspan_leave $?') : ''}
)
termspan_code=$?
[ $termspan_code = 0 ] && [ -e ${file('status')} ] && termspan_code=
${quietly(`\\echo $termspan_code >|${file('status')}`)}
${print(closing(script))}
\\exit 0
)
${quietly(`\\true >|${file('done')}; \\read -r termspan_code <${file('status')}`)} || \\true
${print(endReport(script))}
\\unset termspan_code`;
}

/** A Python virtual environment is carried over by its exports, but the function that leaves it is not. */
const deactivate = `\\unalias deactivate 2>/dev/null
\\eval 'deactivate() {
  PATH=:$PATH:
  set -- ":$VIRTUAL_ENV/${isWindows ? 'Scripts' : 'bin'}:"
  case $PATH in *"$1"*) PATH=\${PATH%%"$1"*}:\${PATH#*"$1"} ;; esac
  PATH=\${PATH#:} PATH=\${PATH%:}
  unset VIRTUAL_ENV VIRTUAL_ENV_PROMPT
}'`;

/** Prints what `env -0` does. Starting that program would take longer than all the rest of the script. */
function listingExports({ shell }: Script, file: QuotedPath): string {
  const entry = `\\printf '%s=%s\\0' "$termspan_name"`;
  if (shell === 'zsh')
    return `\\emulate -L zsh; for termspan_name in \${(k)parameters[(R)(scalar|integer)*-export*]}; do ${entry} "\${(P)termspan_name}"; done`;
  if (shell !== 'bash') return '\\command -p env -0';
  const names = file('names');
  return `\\compgen -e >|${names}; while IFS= \\read -r termspan_name; do ${entry} "\${!termspan_name}"; done <${names}`;
}

function exporting(exports: Exports): string {
  return Object.entries(exports)
    .map(([name, { value, around }]) => {
      if (around) return `\\export ${name}=${quoted(around[0])}"$${name}"${quoted(around[1])}`;
      return value === undefined ? `\\unset ${name}` : `\\export ${name}=${quoted(value)}`;
    })
    .join('\n');
}

/**
 * After Ctrl-C, bash waits to see what the running program does. zsh and sh would end at once and abandon the
 * program, unless they have a trap. In that trap, a code of 0 may be an earlier program's, so it is reported as
 * unknown.
 */
function interruptTrap({ shell }: Script, file: QuotedPath): string {
  if (shell === 'bash') return '';
  const trap = `termspan_code=$?; ${quietly(`\\true >|${file('status')}`)}; \\exit $termspan_code`;
  return `\\trap ${quoted(trap)} INT`;
}

/**
 * Saves what the command leaves behind, also if it ends by `exit`. It goes back to the first folder before it
 * lists the exports, which undoes what direnv has changed since. The terminal's shell does not know of a
 * background job, so a watcher hangs that job up when the shell ends.
 */
function exitTrap(file: QuotedPath): string {
  return `termspan_job=$! termspan_start=$PWD
termspan_leave() {
  \\set +eux
  if [ -n "$termspan_start" ]; then
    \\pwd >|${file('cwd')}
    [ "$PWD" = "$termspan_start" ] || \\cd "$termspan_start" >/dev/null
    termspan_start=
    termspan_exports >|${file('after')}
    if [ "$!" != "$termspan_job" ] && \\kill -0 $!; then
      termspan_job=$!
      \\echo $! >|${file('background')}
      (while \\kill -0 $termspan_job; do \\kill -0 $$ || \\kill -HUP 0; \\command -p sleep 1; done) >/dev/null &
    fi
  fi
  \\return $1
}
\\trap ${quoted(quietly('termspan_leave 0'))} EXIT`;
}

function invocation({ shell }: Script, { interpreter }: CommandWork, file: QuotedPath): string {
  if (interpreter) return [...interpreter.words.map(quoted), file('command')].join(' ');
  return `\\eval "$(${shell === 'sh' ? '\\command -p cat ' : '<'}${file('command')})"`;
}
