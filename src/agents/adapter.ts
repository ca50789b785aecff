// The interface that each file in vendors/ implements, and the values that all of them share.
import type { JsonObject } from '../base/json';
import type { Command } from '../system/run';
import type { PastCommand, PastFiles } from './past';
import type { Facts, Report } from './report';
import type { Reply, Request } from './request';
import type { Account, Subject } from './subject';

/** Everything that differs from one agent to the next. */
export interface Adapter {
  id: string;
  title: string;
  program: string;
  recognise: Recognising;
  launch: Launching;
  connect?: Connecting;
  observe?: Observing;
  answer?: Answering;
  past?: PastFiles | PastCommand;
  diagnose?: Diagnosing;
  /** How many times Esc must be pressed to interrupt a turn, if not once. */
  escapes?: number;
}

export interface Recognising {
  /** Matches the path of the agent's program, or of its script where Node or Bun runs it. */
  path?: RegExp;
  /** First arguments that only another program of the same name takes. */
  foreignCommands?: string[];
  /** For an agent of the user's own: the words that its command line begins with. */
  words?: string[];
  /**
   * Whether this is the agent's daemon, which serves many terminals. Its parent is whichever process happened to start
   * it.
   */
  isDaemon?(argv: string[]): boolean;
  /**
   * For a process that the daemon may serve: the folder that its arguments name, and whether it may work in any folder.
   */
  frontEnd?(argv: string[]): { folder?: string; anywhere: boolean } | undefined;
}

/** Argument lists, in which {id}, {model} and {prompt} are filled in. */
export interface LaunchArguments {
  /** Goes with every launch but attach. */
  always?: string[];
  prompt: string[];
  model?: string[];
  continue?: string[];
  resume?: string[];
  /** Opens the agent's own list of conversations. */
  browse?: string[];
  fork?: string[];
  attach?: string[];
}

export interface Launching {
  args: LaunchArguments;
  env?: Record<string, string>;
  /** Variables and arguments that stop the agent from writing titles, for one launch. */
  titlesOff?: { env?: Record<string, string>; args?: string[] };
  /** Variables that turn the agent's permission checks off. */
  uncheckedVariables?: string[];
  /** The arguments that list the agent's background jobs, and how to read what they print. */
  jobs?: { args: string[]; parse(output: string): { id: string; name: string; cwd?: string }[] };
}

/** What an agent is told about Termspan. */
export interface Installation {
  /** Starts the `termspan` command; a subcommand goes after its arguments. */
  launcher: Command;
  /** The launcher's own file, for a shell line. */
  script: string;
  /** The folder that holds this agent's `files`. */
  folder: string;
}

export interface Connecting {
  /** JSON files, by relative path, that the agent can be pointed at. */
  files?(installation: Installation): Record<string, unknown>;
  /** A plugin in the dist folder, which is installed beside those files as plugin.mjs. */
  plugin?: string;
  /** A variable for every new terminal, which connects the agent with no file changed. */
  environment?: ByEnvironment;
  /** Variables for every new terminal, which only make the agent report its state. */
  stateVariables?: Record<string, string>;
  /** Arguments of the agent's own commands that add Termspan for good, and remove it. */
  commands?: { add(installation: Installation): string[]; remove: string[] };
  /** The file that shows whether Termspan has been added for good, and the pattern that the file then matches. */
  registration?(account: Account): { file: string; sign: RegExp };
  /** Arguments that connect the agent to Termspan for one launch. */
  carry?: (installation: Installation) => string[];
  /** Arguments that let the agent set its title and notify without asking. */
  preAllow?: string[];
  /** What Set Up changes in the agent's configuration. If the result has no `connect`, Set Up runs `commands.add`. */
  setUp?(installation: Installation, account: Account): SetUpChanges;
}

export interface ByEnvironment {
  /** Termspan's setting that turns this off. */
  setting: string;
  variable: string;
  /** With `allow`, the value also lets the agent set its title and notify without a permission prompt. */
  value(installation: Installation, allow: boolean): string;
  /** The variable is a list of paths, so the user's own entries stay. Any other is set only while it is unset. */
  isList?: boolean;
  /** A file that the agent would no longer read once the variable is set. */
  hides?(env: NodeJS.ProcessEnv): string;
  /** False for an agent that does not ask before it uses a tool of ours. */
  asks: boolean;
}

/** Keys to set in one table of a TOML file. */
export interface TomlEdit {
  kind: 'toml';
  file: string;
  table: string[];
  values: Record<string, string | string[]>;
  /** The table means nothing without these keys, so undoing removes all of it. */
  ownsTable?: boolean;
}

/** A key to add to a JSON file, or with `inList` an item to add to the list there. */
export interface JsonEdit {
  kind: 'json';
  file: string;
  path: string[];
  value: unknown;
  inList?: boolean;
}

/** A file of Termspan's own, in a folder that the agent reads. */
export interface NewFile {
  kind: 'file';
  file: string;
  content: string;
  /** Completes "A new file that …". */
  purpose: string;
}

export type FileChange = TomlEdit | JsonEdit | NewFile;

export type SetUpChanges = Partial<Record<'connect' | 'allow' | 'hooks' | 'titlesOff', FileChange[]>>;

export interface Observing {
  /** The variables that choose the folders of the agent's account. They are read from the agent's own environment. */
  variables?: string[];
  hook?(input: JsonObject): Facts | undefined;
  /** The hook event that the agent waits for before a turn, and whose output can tell the model something. */
  heldAt?: string;
  /** Reads the fields of a state sequence (OSC 7501). */
  sequence?(fields: Record<string, string | undefined>): Facts | undefined;
  /** `before` is what the agent's last title said. */
  title?(title: string, before: Facts['activity']): Facts | undefined;
  /** What the agent's own files say now, oldest first. Repeating an earlier report does no harm. */
  current?(subject: Subject): Promise<Report[]>;
}

/** For an agent that takes the user's answer from a hook, which waits beside the terminal's own prompt. */
export interface Answering {
  /** What the hook's input asks. Nothing if the hook must not wait for it. */
  read(input: JsonObject): Request | undefined;
  /** What the hook prints for the agent. */
  print(input: JsonObject, reply: Reply): object;
  /** False if the hook's environment shows that the agent runs with no prompt for the user. */
  hasPrompt?(env: NodeJS.ProcessEnv): boolean;
  /** The agent leaves the hook running after an answer in the terminal, so only its status shows the end. */
  outlivesPrompt?: boolean;
}

export interface Diagnosing {
  /** Why an agent that is set up may still not reach its tab. */
  hint: string;
}

export function withArgs({ command, args }: Command, ...more: string[]): Command {
  return { command, args: [...args, ...more] };
}

/** The arguments of the server that Termspan connects an agent to. */
export const serverArgs = ['mcp', '--lean'];

/** The command that starts that server. */
export function mcpServer({ launcher }: Installation): Command {
  return withArgs(launcher, ...serverArgs);
}

/** The first line of a file that Set Up creates, without the comment sign. */
export const setUpNotice = 'Written by "Termspan: Set Up", format 1. "Termspan: Undo Set Up" removes it.';

export function fill(template: string[], values: Record<string, string | undefined>): string[] {
  return template.map((word) =>
    word.replace(/\{(id|model|prompt)\}/g, (whole, name: string) => values[name] ?? whole),
  );
}

/** The tools that the user can let an agent call unasked. */
export const preAllowedTools = ['set_session_title', 'notify_user'];
