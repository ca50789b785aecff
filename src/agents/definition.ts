import type { Command } from '../system/run';

/** What an agent is told about Termspan. */
export interface Installation {
  /** Starts the `termspan` command; a subcommand goes after its arguments. */
  launcher: Command;
  /** The launcher's own file, for a shell line. */
  script: string;
  /** The folder that holds this agent's `files`. */
  folder: string;
}

export type AgentState = 'working' | 'needs_you' | 'done' | 'exited' | 'unknown';

/** What a hook, a title or a status file has told. */
export interface Signal {
  state?: AgentState;
  /** The user brought it about, so it is no news. */
  quiet?: boolean;
  message?: string;
  prompt?: string;
  conversation?: string;
}

/** Argument lists, in which {id}, {model} and {prompt} are filled in. */
export interface Launches {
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

/** Keys to set in one table of a TOML file. */
export interface TomlEdit {
  kind: 'toml';
  file: string;
  table: string[];
  values: Record<string, string | string[]>;
  /** The table means nothing without these keys, so undoing removes all of it. */
  ownsTable?: boolean;
}

/** A file of Termspan's own, in a folder that the agent reads. */
export interface NewFile {
  kind: 'file';
  file: string;
  content: string;
}

export type AgentSetUp = Partial<Record<'connect' | 'allow' | 'titlesOff', (TomlEdit | NewFile)[]>>;

/** Everything that differs from one agent to the next. */
export interface AgentDefinition {
  id: string;
  title: string;
  program: string;
  launches: Launches;
  /** Recognises a process of this agent by its program's or script's path. */
  path?: RegExp;
  /** A process that serves many terminals, and whose parent is whichever happened to start it. */
  isDaemon?(argv: string[]): boolean;
  /** For a process that may be served by that daemon: the folder that it names, or whether it may be in any. */
  frontEnd?(argv: string[]): { folder?: string; anywhere: boolean } | undefined;
  /** Files, by relative path, that the agent can be pointed at. */
  files?(installation: Installation): Record<string, unknown>;
  /** Arguments of the agent's own commands that add Termspan for good, and remove it. */
  connect?(installation: Installation): string[];
  disconnect?: string[];
  /** Why one that is set up may still not reach its tab. */
  connectionHint?: string;
  /** The file that shows whether it has been added for good, and the sign in it. */
  registration?(home: string, env: NodeJS.ProcessEnv): { file: string; sign: RegExp };
  /** Arguments that give it Termspan for one launch. */
  carry?(installation: Installation): string[];
  /** Arguments that let it title and notify without asking. */
  preAllow?: string[];
  /** Arguments that list its background jobs, as JSON. */
  listJobs?: string[];
  /** A JSON-lines file of the prompts that it has been given, for an agent with no hooks. */
  promptLog?(home: string, env: NodeJS.ProcessEnv): string;
  /** A folder where it makes a file ID.lock for each conversation that it opens, before it lists its tools again. */
  conversationLocks?(home: string, env: NodeJS.ProcessEnv): string;
  readHook?(event: Record<string, string | undefined>): Signal | undefined;
  readTitle?(title: string): Signal | undefined;
  /** While it needs the user, its title changes every second. */
  blinks?: boolean;
  /** Where it keeps a status file for each of its processes, as PID.json. */
  statusFolder?(home: string, env: NodeJS.ProcessEnv): string;
  readStatus?(status: Record<string, unknown>): Signal | undefined;
  /** Reads the fields of a state sequence (OSC 7501). Once one has come, its titles are no longer read. */
  readStateSequence?(fields: Record<string, string | undefined>): Signal | undefined;
  /** Variables and arguments that stop it from writing titles, for one launch. */
  titlesOff?: { env?: Record<string, string>; args?: string[] };
  /** What Set Up changes in its configuration. With no `connect` here, the command above is run. */
  setUp?(installation: Installation, home: string, env: NodeJS.ProcessEnv): AgentSetUp;
  /** Termspan's settings that connect it and let it title and notify unasked, where it needs no file changed. */
  settings?: { connect: string; allow: string };
}

export function withArgs({ command, args }: Command, ...more: string[]): Command {
  return { command, args: [...args, ...more] };
}

export function fill(template: string[], values: Record<string, string | undefined>): string[] {
  return template.map((word) =>
    word.replace(/\{(id|model|prompt)\}/g, (whole, name: string) => values[name] ?? whole),
  );
}

/** The hooks file that Claude Code and Gemini both read. */
export function hooksFile(events: string[], command: string, matcher?: string): unknown {
  return {
    hooks: Object.fromEntries(
      events.map((event) => [event, [{ matcher, hooks: [{ type: 'command', command }] }]]),
    ),
  };
}

export const quietTools = ['set_session_title', 'notify_user'];
