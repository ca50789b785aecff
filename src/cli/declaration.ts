import { type Flag, type FlagName, type Flags, flags } from './flags';

/** An argument that is not a flag. */
export interface Word {
  name: string;
  isOptional?: boolean;
  /** The argument takes all the words that are left. */
  isRepeatable?: boolean;
  /** The values that shell completions offer. */
  choices?: string[];
}

/** A command, declared once. Its parsing, help, completions and docs all come from this. */
export interface Command {
  summary: string;
  words?: Word[];
  flags?: FlagName[];
  /** The help for a flag whose usual help does not fit this command. */
  flagHelp?: Partial<Record<FlagName, string>>;
  /** What follows "--" is a server's command line, and not more words. */
  takesServerCommand?: boolean;
  /** The command runs whatever its arguments are, and ignores those that it does not know. */
  isLenient?: boolean;
  /** Given its first word and --help, the command describes what that word names, such as a tool. */
  describesWord?: boolean;
  /** Only Termspan itself runs the command, so help and completions leave it out. */
  isInternal?: boolean;
  examples?: string[];
  load(): Promise<{ run(invocation: Invocation, commands: Commands): Promise<number> }>;
}

export type Commands = Record<string, Command>;

/** A parsed command line. */
export interface Invocation {
  name: string;
  flags: Flags;
  words: string[];
  serverCommand: string[];
  /** --help was given, for a command that describes its first word. */
  wantsHelp?: boolean;
}

export const publicCommands = (commands: Commands): [string, Command][] =>
  Object.entries(commands).filter(([, command]) => !command.isInternal);

/** Such as "tools/call TOOL [key=value]...". */
export function usageOf(name: string, { words = [] }: Command): string {
  const spelled = words.map(
    (word) => (word.isOptional ? `[${word.name}]` : word.name) + (word.isRepeatable ? '...' : ''),
  );
  return [name, ...spelled].join(' ');
}

export function flagsOf(command: Command): (Flag & { name: FlagName })[] {
  return (command.flags ?? []).map((name) => ({
    ...flags[name],
    name,
    help: command.flagHelp?.[name] ?? flags[name].help,
  }));
}
