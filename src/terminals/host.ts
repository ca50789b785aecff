import type { Event } from '../base/events';

// The part of the editor that this folder needs. The types are a subset of VS Code's own, so its objects can be
// passed as they are. The workarounds in this folder are for VS Code 1.139, unless they name something else.

/** One command, as shell integration reports it. */
export interface HostCommand {
  readonly commandLine: { readonly value: string };
  read(): AsyncIterable<string>;
}

export interface HostTerminal {
  /** The text on the terminal's tab. */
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
  /** Whether another extension may type into a new terminal, as Python's does to activate an environment. */
  typesIntoNewTerminals(): boolean;
  /** Whether the terminal has closed only because the window is reloading or closing. */
  isClosedByShutdown(terminal: HostTerminal): boolean;
  onDidOpen: Event<HostTerminal>;
  onDidClose: Event<HostTerminal>;
  /**
   * Fires when a terminal's state or shell integration changes. That is the only sign that it has been
   * relaunched.
   */
  onDidChange: Event<HostTerminal>;
  onDidActivate: Event<HostTerminal | undefined>;
  onDidStartCommand: Event<{ terminal: HostTerminal; execution: HostCommand }>;
  onDidEndCommand: Event<{ terminal: HostTerminal; execution: HostCommand; exitCode: number | undefined }>;

  /** A terminal's tab has opened or closed in the editor area, as opposed to the panel. */
  onDidChangeEditorArea: Event<{ hasClosed: boolean }>;
  hasEditorAreaTerminals(): boolean;
  /** Whether the terminal is in front in the editor area, and was given the keyboard when it opened. */
  isInFrontOfEditorArea(terminal: HostTerminal): boolean;
  /** Runs the rename command, which renames whichever terminal the editor considers active. */
  renameActive(name: string): PromiseLike<unknown>;
  /** Resolves once the editor has dealt with all that it was sent before. */
  roundTrip(): PromiseLike<unknown>;
}
