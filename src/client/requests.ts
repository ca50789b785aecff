// The types that a command, the daemon and a session's process share.
import { exitCodes, Failure } from '../base/failure';
import type { JsonObject } from '../base/json';
import type { FormAnswer } from '../wire/forms';

/** How to reach a server. */
export type TransportConfig =
  | {
      kind: 'stdio';
      command: string;
      args: string[];
      env: Record<string, string>;
      /** The variables that the server's catalog entry sets. A null removes the variable. */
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

/** Everything that is needed to connect to a server. It holds secrets, and travels only over the socket. */
export interface ServerSpec {
  name: string;
  reach: TransportConfig;
  /** The command or address with its secrets masked. */
  shown: string;
  /** "modern" is protocol 2026-07-28, and "legacy" is any earlier version. By default the server is asked. */
  era?: 'legacy' | 'modern';
  roots: string[];
  login: Login;
}

/** What one command asks of the daemon, or of a connection of its own. */
export interface CommandRequest {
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
 * How the daemon ends a command that did not fail. `json` is the result as JSON text. `editor` says that the
 * session is the editor, which the command must reach by itself.
 */
export type DaemonOutcome = { json: string } | { editor: { window?: string } };

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** How a handler talks to the command that it works for, either directly or through the daemon's socket. */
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

export const cancelled = (): Failure => new Failure(exitCodes.interrupted, 'Cancelled.');

export const restartAdvice = 'Run "termspan sessions/restart" or "termspan connect" to start afresh.';
