/** A program and its arguments, to be run with no shell. */
export interface Command {
  command: string;
  args: string[];
}

/** What an agent is told about Termspan. */
export interface Installation {
  /** Starts the `termspan` command; a subcommand goes after its arguments. */
  launcher: Command;
  /** The folder that holds this agent's `files`. */
  folder: string;
}

/** Everything that differs from one agent to the next. */
export interface AgentDefinition {
  id: string;
  title: string;
  program: string;
  /** Recognises a process of this agent by its program's or script's path. */
  path: RegExp;
  /** A process that serves many terminals, and whose parent is whichever happened to start it. */
  isDaemon?(argv: string[]): boolean;
  /** Files, by relative path, that the agent can be pointed at. */
  files?(installation: Installation): Record<string, unknown>;
  /** Arguments of the agent's own commands that add Termspan for good, and remove it. */
  connect?(installation: Installation): string[];
  disconnect?: string[];
}

export function withArgs({ command, args }: Command, ...more: string[]): Command {
  return { command, args: [...args, ...more] };
}
