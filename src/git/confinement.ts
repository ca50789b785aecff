import { GitError } from './errors';

// A folder's .git/config can name programs, and whoever made the folder wrote it. Termspan runs outside
// any agent's sandbox, so a mere look at a repository must start none of them.

/** The options with which `readStatus` runs `git status`. No read may give it any other. */
export const statusOptions = [
  '-z',
  '--porcelain=v2',
  '--branch',
  '--no-ahead-behind',
  '--no-renames',
  '--untracked-files=all',
  '--ignored=matching',
];

/**
 * The commands that a read may use, each with the options that it may have. None of these fires a hook or prints a
 * patch, so none runs a textconv or an external diff. Only status reads the work tree's files, which could run a
 * filter, and `withoutFilters` prevents that. Add any new command to the reads in test/git/confinement.test.ts.
 */
const readOptions = {
  'cat-file': ['--batch'],
  'check-attr': ['-z', '--stdin'],
  'check-ref-format': ['--branch'],
  config: ['-z', '--list'],
  'diff-tree': ['-r', '-z', '--name-only'],
  'for-each-ref': ['--format=%(refname)', '--sort=-committerdate'],
  'ls-files': ['-z', '-v', '--stage', '--debug'],
  'ls-tree': ['--long', '-z', '-r', '--name-only'],
  'merge-base': [],
  'rev-parse': ['--verify', '--quiet'],
  status: statusOptions,
  'symbolic-ref': ['--quiet'],
} satisfies Record<string, string[]>;

export type ReadCommand = keyof typeof readOptions;
export const readCommands = Object.keys(readOptions);

/**
 * A clone can hold a folder of ordinary files that git would take for a bare repository. This setting prevents that in
 * git 2.38 and later.
 */
export const neverBare = ['-c', 'safe.bareRepository=explicit'];

const readSettings = [
  // A revision such as ":name" makes git read the index, which runs the file system monitor. The value is empty because
  // git before 2.36 takes "false" for the name of a program.
  'core.fsmonitor=',
  // An unknown command is never corrected to one of the repository's aliases.
  'help.autocorrect=0',
];

export const readEnvironment = {
  // A partial clone fetches a missing object by itself, through an upload-pack, ssh or helper program that the
  // repository names.
  GIT_NO_LAZY_FETCH: '1',
  // Most releases before git 2.45 ignore GIT_NO_LAZY_FETCH, so only a protocol that does not exist is allowed. A
  // repository can define a protocol through an alias, but not this one, since an alias cannot have an underscore.
  GIT_ALLOW_PROTOCOL: 'no_protocol',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
};

/** Git's arguments for a read. Throws for a command or an option that is not known to run nothing. */
export function readArguments(command: ReadCommand, args: string[]): string[] {
  if (!readCommands.includes(command)) throw new Error(`git ${command} is not a read.`);
  const allowed: string[] = readOptions[command];
  const operandsFrom = command === 'ls-tree' && args.includes('--') ? args.indexOf('--') : args.length;
  const option = args.slice(0, operandsFrom).find((arg) => arg.startsWith('-') && !allowed.includes(arg));
  if (option !== undefined) throw new Error(`git ${command} ${option} is not a read.`);
  if (command === 'config' && args.join(' ') !== '-z --list')
    throw new Error('This git config is not a read.');
  // In a submodule, status would run another git, under that folder's configuration.
  const always = command === 'status' ? ['--ignore-submodules=all'] : [];
  return [...readSettings.flatMap((setting) => ['-c', setting]), command, ...always, ...args];
}

/**
 * Git's arguments that turn off each filter among these configuration keys. Git has no setting that turns off all
 * filters at once.
 */
export function withoutFilters(keys: Iterable<string>): string[] {
  const names = new Set([...keys].flatMap((key) => /^filter\.([^]*)\.\w+$/.exec(key)?.[1] ?? []));
  return [...names].flatMap((name) => {
    if (/[=\ufffd]/.test(name))
      throw new GitError(
        'failed',
        'The repository has a filter whose name keeps Termspan from turning it off.',
      );
    return ['clean=', 'process=', 'required=false'].flatMap((off) => ['-c', `filter.${name}.${off}`]);
  });
}
