// What reading, running and waiting give back. The field names are those of the tools' results.

export interface CommandRecord {
  command: string;
  /** Null while the command runs, and where the shell did not report a code. */
  exit_code: number | null;
  running: boolean;
  output: string;
}

export interface Reading {
  commands: CommandRecord[];
  cursor: string;
  note?: string;
}

export type CommandOutcome = Omit<CommandRecord, 'command'> & { cursor: string; note?: string };

export type WaitOutcome = CommandOutcome & { waiting_for_input: boolean };

export interface Deadline {
  ms: number;
  signal: AbortSignal;
}
