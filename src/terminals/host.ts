import type { Event } from '../base/events';

// The part of the editor that this folder needs. The types are a subset of VS Code's own, so its objects pass as they are.

/** One command, as shell integration reports it. */
export interface HostCommand {
  readonly commandLine: { readonly value: string };
  read(): AsyncIterable<string>;
}

export interface HostTerminal {
  /** What its tab says. */
  readonly name: string;
  readonly processId: PromiseLike<number | undefined>;
  readonly exitStatus: { readonly code: number | undefined; readonly reason?: number } | undefined;
  readonly state: { readonly isInteractedWith: boolean };
  readonly creationOptions: { readonly name?: string };
  readonly shellIntegration: { readonly cwd: { readonly fsPath: string } | undefined } | undefined;
  sendText(text: string, pressEnter?: boolean): void;
  show(): void;
  dispose(): void;
}

export interface NewTerminal {
  name?: string;
  cwd?: string;
  env?: Record<string, string>;
  shellPath?: string;
  shellArgs?: string[];
  hideFromUser?: boolean;
  isTransient?: boolean;
}

export interface TerminalHost {
  all(): readonly HostTerminal[];
  active(): HostTerminal | undefined;
  create(options: NewTerminal): HostTerminal;
  /** The path of the default profile's shell. */
  defaultShell(): string;
  /** Another extension may type into a new terminal, as Python's does to activate an environment. */
  typesIntoNewTerminals(): boolean;
  /** It has closed only because the window is reloading or closing. */
  isClosedByShutdown(terminal: HostTerminal): boolean;
  onDidOpen: Event<HostTerminal>;
  onDidClose: Event<HostTerminal>;
  /** Its state or its shell integration has changed, which is the only sign of a relaunch. */
  onDidChange: Event<HostTerminal>;
  onDidActivate: Event<HostTerminal | undefined>;
  onDidStartCommand: Event<{ terminal: HostTerminal; execution: HostCommand }>;
  onDidEndCommand: Event<{ terminal: HostTerminal; execution: HostCommand; exitCode: number | undefined }>;

  /** A terminal's tab has opened or closed in the editor area, as opposed to the panel. */
  onDidChangeEditorArea: Event<{ hasClosed: boolean }>;
  hasEditorAreaTerminals(): boolean;
  /** It is in the editor area, in front, and was given the keyboard when it opened. */
  isInFrontOfEditorArea(terminal: HostTerminal): boolean;
  /** Runs the rename command, which hits whichever terminal the editor takes for the active one. */
  renameActive(name: string): PromiseLike<unknown>;
  /** Resolves once the editor has dealt with all that it was sent before. */
  roundTrip(): PromiseLike<unknown>;
}
