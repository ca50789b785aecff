import { randomBytes } from 'node:crypto';
import { exitCodes, usage } from '../base/failure';
import { type Commands, flagsOf, type Invocation, publicCommands } from './declaration';

interface Completable {
  name: string;
  summary: string;
  flags: { name: string; choices?: readonly string[] }[];
  /** The values of the command's first word. */
  choices: string[];
}

function completables(commands: Commands): Completable[] {
  return publicCommands(commands).map(([name, command]) => ({
    name,
    summary: command.summary.replace(/['":]/g, ''),
    flags: [...flagsOf(command), { name: 'help' }],
    choices: command.words?.[0]?.choices ?? [],
  }));
}

/**
 * The branches of a `case` on "COMMAND PREVIOUS CURRENT", for bash and zsh. `offer` gives the shell code that
 * offers a list of words.
 */
function branches(all: Completable[], offer: (words: readonly string[]) => string): string {
  const values = new Map(
    all.flatMap(({ flags }) => flags.map(({ name, choices }) => [name, choices] as const)),
  );
  const lines = [
    ...[...values].flatMap(([flag, choices]) => (choices ? [`*' --${flag} '*) ${offer(choices)}`] : [])),
    ...all.map(({ name, flags }) => `'${name} '*' -'*) ${offer(flags.map((flag) => `--${flag.name}`))}`),
    ...all.flatMap(({ name, choices }) =>
      choices.length > 0 ? [`'${name} ${name} '*) ${offer(choices)}`] : [],
    ),
  ];
  return lines.map((line) => `    ${line} ;;`).join('\n');
}

const completions: Record<string, ((all: Completable[]) => string) | undefined> = {
  bash: (all) => `_termspan() {
  local word=\${COMP_WORDS[COMP_CWORD]} choices=
  if ((COMP_CWORD == 1)); then choices='${all.map(({ name }) => name).join(' ')}'
  else case "\${COMP_WORDS[1]} \${COMP_WORDS[COMP_CWORD - 1]} $word" in
${branches(all, (words) => `choices='${words.join(' ')}'`)}
  esac; fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _termspan termspan`,
  zsh: (all) => `_termspan() {
  local -a known=(${all.map(({ name, summary }) => `'${name}:${summary}'`).join(' ')})
  if ((CURRENT == 2)); then _describe command known
  else case "$words[2] $words[CURRENT-1] $PREFIX" in
${branches(all, (words) => `compadd -- ${words.join(' ')}`)}
    *) _files ;;
  esac; fi
}
(($+functions[compdef])) || { autoload -Uz compinit && compinit }
compdef _termspan termspan`,
  fish: (all) =>
    all
      .flatMap(({ name, summary, flags, choices }) => {
        const within = `complete -c termspan -n '__fish_seen_subcommand_from ${name}'`;
        return [
          `complete -c termspan -f -n __fish_use_subcommand -a ${name} -d '${summary}'`,
          ...flags.map(
            (flag) => `${within} -l ${flag.name}${flag.choices ? ` -xa '${flag.choices.join(' ')}'` : ''}`,
          ),
          ...(choices.length > 0 ? [`${within} -fa '${choices.join(' ')}'`] : []),
        ];
      })
      .join('\n'),
};

/** `completions` and `private`: text for a shell to evaluate. */
export async function run({ name, words: [shell = ''] }: Invocation, commands: Commands): Promise<number> {
  const text = name === 'private' ? privateDaemon(shell) : completionScript(shell, commands);
  if (!text) throw usage('Name the shell: bash, zsh or fish.');
  process.stdout.write(`${text}\n`);
  return exitCodes.ok;
}

function completionScript(shell: string, commands: Commands): string | undefined {
  return Object.hasOwn(completions, shell) ? completions[shell]?.(completables(commands)) : undefined;
}

function privateDaemon(shell: string): string {
  const variables = {
    TERMSPAN_DAEMON: randomBytes(6).toString('hex'),
    TERMSPAN_DAEMON_TOKEN: randomBytes(32).toString('hex'),
  };
  // fish has an `export` function that takes the same form.
  const assign = ([name, value]: [string, string]): string =>
    shell === 'powershell' ? `$env:${name} = '${value}';` : `export ${name}=${value};`;
  return Object.entries(variables).map(assign).join('\n');
}
