import { randomBytes } from 'node:crypto';
import { exitCodes, usage } from '../base/failure';
import { manual } from './manual';
import { parseOptions } from './options';

const commands = Object.entries(manual).map(([name, { summary, options = {} }]) => ({
  name,
  summary: summary.replace(/['":]/g, ''),
  flags: [...Object.keys(options).map((spelled) => spelled.split(' ')[0] ?? ''), '--help'],
}));

const cases = (body: (flags: string[]) => string): string =>
  commands.map(({ name, flags }) => `    ${name}) ${body(flags)} ;;`).join('\n');

const completions: Record<string, (() => string) | undefined> = {
  bash: () => `_termspan() {
  local word=\${COMP_WORDS[COMP_CWORD]} choices=
  if ((COMP_CWORD == 1)); then choices='${commands.map(({ name }) => name).join(' ')}'
  elif [[ $word == -* ]]; then case \${COMP_WORDS[1]} in
${cases((flags) => `choices='${flags.join(' ')}'`)}
  esac; fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _termspan termspan`,
  zsh: () => `_termspan() {
  local -a known=(${commands.map(({ name, summary }) => `'${name}:${summary}'`).join(' ')})
  if ((CURRENT == 2)); then _describe command known
  elif [[ $PREFIX == -* ]]; then case $words[2] in
${cases((flags) => `compadd -- ${flags.join(' ')}`)}
  esac
  else _files; fi
}
(($+functions[compdef])) || { autoload -Uz compinit && compinit }
compdef _termspan termspan`,
  fish: () =>
    commands
      .flatMap(({ name, summary, flags }) => [
        `complete -c termspan -f -n __fish_use_subcommand -a ${name} -d '${summary}'`,
        `complete -c termspan -n '__fish_seen_subcommand_from ${name}' ${flags.map((flag) => `-l ${flag.slice(2)}`).join(' ')}`,
      ])
      .join('\n'),
};

/** `completions` and `private`: text for a shell to evaluate. */
export async function run(args: string[], name: string): Promise<number> {
  const [shell = ''] = parseOptions(name, args, {}, 1).positionals;
  const text =
    name === 'private' ? privateDaemon(shell) : Object.hasOwn(completions, shell) && completions[shell]?.();
  if (!text) throw usage('Name the shell: bash, zsh or fish.');
  process.stdout.write(`${text}\n`);
  return exitCodes.ok;
}

function privateDaemon(shell: string): string {
  const variables = {
    TERMSPAN_DAEMON: randomBytes(6).toString('hex'),
    TERMSPAN_DAEMON_TOKEN: randomBytes(32).toString('hex'),
  };
  // fish has an export of its own that takes this form.
  const assign = ([name, value]: [string, string]): string =>
    shell === 'powershell' ? `$env:${name} = '${value}';` : `export ${name}=${value};`;
  return Object.entries(variables).map(assign).join('\n');
}
