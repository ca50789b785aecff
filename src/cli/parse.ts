import { parseArgs } from 'node:util';
import { messageOf } from '../base/errors';
import { usage } from '../base/failure';
import { type Command, flagsOf, type Invocation } from './declaration';
import { type Flag, flags as allFlags } from './flags';

type ParsedArguments = Pick<Invocation, 'flags' | 'words'>;

/** The index of "--", or the number of arguments if there is none. */
export function endOfOptions(args: string[]): number {
  const at = args.indexOf('--');
  return at === -1 ? args.length : at;
}

/** Reads a command's arguments by its declaration. */
export function parseArguments(name: string, command: Command, args: string[]): Invocation {
  const refuse = (why: string): Error => usage(`${why}. See "termspan ${name} --help".`);
  const end = command.takesServerCommand ? endOfOptions(args) : args.length;
  // In "--server -- node server.js", --server has no value: the command after "--" is the server.
  const own = args.slice(0, end < args.length && args[end - 1] === '--server' ? end - 1 : end);
  let parsed: ParsedArguments;
  try {
    parsed = onlySwitches(command, own) ?? withNodesParser(command, own);
  } catch (error) {
    throw refuse(messageOf(error).split(/\.\s/)[0] ?? '');
  }
  const problem = command.isLenient ? undefined : problemWith(name, command, parsed);
  if (problem) throw refuse(problem);
  return { name, ...parsed, serverCommand: args.slice(end + 1) };
}

/**
 * Parses arguments that are only words and switches, and returns undefined for any others. This spares the
 * shim, a hook and most calls the millisecond that Node's `parseArgs` takes to load.
 */
function onlySwitches(command: Command, args: string[]): ParsedArguments | undefined {
  const given = flagsOf(command).filter(({ name, value }) => !value && args.includes(`--${name}`));
  const words = args.filter((arg) => !given.some(({ name }) => arg === `--${name}`));
  if (words.some((word) => word.startsWith('-'))) return undefined;
  return { flags: Object.fromEntries(given.map(({ name }) => [name, true])), words };
}

function withNodesParser(command: Command, args: string[]): ParsedArguments {
  const declared: Record<string, Flag> = allFlags;
  const options = Object.entries(declared).map(
    ([name, { value, isRepeatable = false }]) =>
      [name, { type: value ? 'string' : 'boolean', multiple: isRepeatable }] as const,
  );
  const end = endOfOptions(args);
  // `parseArgs` has no optional values, so a bare "--window" is rewritten as "--window=".
  const standsAlone = (arg: string, at: number): boolean =>
    at < end &&
    arg.startsWith('--') &&
    declared[arg.slice(2)]?.isValueOptional === true &&
    /^-/.test(args[at + 1] ?? '-');
  const { values, positionals } = parseArgs({
    args: args.map((arg, at) => (standsAlone(arg, at) ? `${arg}=` : arg)),
    options: Object.fromEntries(options),
    allowPositionals: true,
    strict: !command.isLenient,
  });

  return { flags: values, words: positionals };
}

function problemWith(name: string, command: Command, { flags, words }: ParsedArguments): string | undefined {
  const taken = flagsOf(command);
  for (const [given, value] of Object.entries(flags)) {
    const flag = taken.find((one) => one.name === given);
    if (!flag) return `${name} takes no --${given}`;
    if (flag.choices && !flag.choices.includes(String(value)))
      return `--${given} is ${flag.choices.join(' or ')}`;
  }
  const declared = command.words ?? [];
  const missing = declared[words.length];
  if (missing && !missing.isOptional) return `Give the ${missing.name}`;
  if (words.length > declared.length && !declared.at(-1)?.isRepeatable)
    return `Unexpected argument '${words[declared.length]}'`;
  return undefined;
}
