import type { JsonObject } from '../base/json';

/** The user's home folder and environment, as one agent sees them. */
export interface Account {
  home: string;
  env: NodeJS.ProcessEnv;
}

/**
 * Reads an agent's files. A file that is missing or cannot be read counts as empty. Whatever is read through this is
 * then watched, and the adapter is asked again when it changes.
 */
export interface AgentFiles {
  /** A small file, with the time of its last change. */
  text(path: string): Promise<{ text: string; at: number } | undefined>;
  /** The first 4 KB. */
  head(path: string): Promise<string>;
  /** The records in the last 256 KB of a JSON-lines file, of those lines that match. */
  records(path: string, wanted: RegExp): Promise<JsonObject[]>;
  names(folder: string): Promise<string[]>;
  /** When a file last changed. Unlike the other methods, this does not watch the file. */
  changedAt(path: string): Promise<number | undefined>;
}

/** One running agent, as its adapter sees it when it is asked for the current state. */
export interface Subject extends Account {
  now: number;
  startedAt: number;
  cwd?: string;
  conversation?: { id: string; at: number };
  transcript?: string;
  /** When the agent's terminal last showed a turn beginning. */
  busyAt?: number;
  /** The agent has just asked for the list of tools, between turns. */
  hasJustListed: boolean;
  /** When the agent last called one of Termspan's tools. */
  calledAt?: number;
  /** The folder that holds the adapter's installed files. */
  folder: string;
  files: AgentFiles;
  /** Whether this is the agent's process, or one that its launcher started. */
  owns(pid: number): Promise<boolean>;
  /** When the agent or its daemon started this shell command, if that was after `since` and the command still runs. */
  startOf(command: string, since: number): Promise<number | undefined>;
  /** Whether no other agent of its kind runs in its folder, in any terminal. */
  isAlone(): Promise<boolean>;
  /** Whether another agent in this window has that conversation. */
  isAnothers(conversation: string): boolean;
}
