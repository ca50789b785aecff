import type { JsonObject } from '../base/json';
import type { FormAnswer } from '../wire/forms';

export type Reach =
  | {
      kind: 'stdio';
      command: string;
      args: string[];
      env: Record<string, string>;
      /** The variables that its catalog sets, or with null removes. */
      ownEnv?: Record<string, string | null>;
      cwd?: string;
    }
  /** `auto` tries Streamable HTTP, and then SSE. */
  | { kind: 'http' | 'sse' | 'auto'; url: string; headers: Record<string, string> }
  | { kind: 'editor'; window?: string };

export interface Login {
  /** The folder of stored logins. */
  store: string;
  relogin?: boolean;
  storedOnly?: boolean;
  anyIssuer?: boolean;
  clientId?: string;
  clientSecret?: string;
  metadataUrl?: string;
}

/** All that it takes to connect. It holds secrets, and travels only over the socket. */
export interface ServerSpec {
  name: string;
  reach: Reach;
  /** The command or address with its secrets masked. */
  shown: string;
  era?: 'legacy' | 'modern';
  roots: string[];
  login: Login;
}

/** What one command asks of the daemon, or of a connection of its own. */
export interface Request {
  method: string;
  session?: string;
  server?: ServerSpec;
  /** The command's plain words. */
  words: string[];
  /** Arguments that came as a JSON object, on stdin or as a word. */
  input?: JsonObject;
  meta?: JsonObject;
  task?: boolean;
  storedOnly?: boolean;
  timeoutMs: number;
}

/**
 * How the daemon ends a command that did not fail: with a result as JSON text, or with the word that the
 * session is the editor, which the command must reach by itself.
 */
export type Outcome = { json: string } | { editor: { window?: string } };

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** A handler's way back to the command that it works for, directly or through the socket. */
export interface Channel {
  signal: AbortSignal;
  progress(progress: Progress): void;
  /** Something that the user should know, beside the result. */
  warn(text: string): void;
  /** One item of a stream. */
  emit(event: JsonObject): void;
  ask(server: string, question: JsonObject): Promise<FormAnswer>;
  /** The user must log in at this address. */
  authorize(url: string): void;
}

export const daemonName = (id: string | undefined): string => (id ? `daemon-${id}` : 'daemon');

export const startAfresh = 'Run "termspan sessions/restart" or "termspan connect" to start afresh.';
