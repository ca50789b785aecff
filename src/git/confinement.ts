// A folder's .git/config can name programs, and whoever made the folder wrote it. Termspan runs outside
// any agent's sandbox, so a mere look at a repository must start none of them.

/**
 * The commands that a read may use, each with the options that it may have. None of these fires a hook or
 * looks at the work tree, so none runs a filter, a textconv or an external diff. Before adding one such as
 * status, which does, turn those off by name, and add it to the reads of test/git/confinement.test.ts.
 */
const readOptions = {
  'cat-file': [],
  'check-ref-format': ['--branch'],
  'ls-tree': ['--long', '-z'],
  'rev-parse': ['--verify', '--quiet'],
  'symbolic-ref': ['--quiet'],
} satisfies Record<string, string[]>;

export type ReadCommand = keyof typeof readOptions;
export const readCommands = Object.keys(readOptions);

/** A clone can hold a folder of ordinary files that git takes for a bare repository. Git 2.38 and later. */
export const neverBare = ['-c', 'safe.bareRepository=explicit'];

const readSettings = [
  // A revision such as ":name" reads the index, which asks the monitor. Before git 2.36, "false" names a program.
  'core.fsmonitor=',
  // An unknown command is never corrected to one of the repository's aliases.
  'help.autocorrect=0',
];

export const readEnvironment = {
  // A partial clone fetches a missing object by itself, through an upload-pack, ssh or helper that it names.
  GIT_NO_LAZY_FETCH: '1',
  // Most releases before git 2.45 ignore that, so no real protocol is allowed either. A repository could define a
  // protocol of any name through an alias, but not this one, since an alias cannot have an underscore.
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
  return [...readSettings.flatMap((setting) => ['-c', setting]), command, ...args];
}
