// Builds tmux's command lines, runs them and parses their output. Where a comment in this folder names no
// version, it describes tmux 3.2a to 3.7c.
import type { ProgramResult } from '../system/run';
import { asArgument } from './escapes';
import { assertHarmless } from './harmless';
import { recordFormatOf, type Values } from './records';
import type { Runner } from './runner';
import type { PasteStyle } from './versions';

export type Command = string[];

/** Names a server. With neither field set, it is the default server. */
export interface Socket {
  name?: string;
  path?: string;
}

export interface TmuxOptions {
  signal?: AbortSignal;
  /** Allows any command. Otherwise only the commands that harmless.ts lists are accepted. */
  mayExecute?: boolean;
  /** Lets the listed commands store even a name or a title that tmux could run later. */
  takesAnyName?: boolean;
  /** The servers of unknown versions that have passed input-check.ts. The map is shared between calls. */
  checkedServers?: Map<string, PasteStyle>;
}

const commandMs = 15_000;
/** tmux sends a whole chain as one message of at most 16 KB. */
const chainBytes = 16_000;
const noServer =
  /^(no server running|error connecting to .*\((No such file or directory|Connection refused)\))/;

/** One tmux server, for the length of one call. Each method is one spawn, and nothing is retried. */
export class Tmux {
  readonly signal?: AbortSignal;
  readonly checkedServers: Map<string, PasteStyle>;

  constructor(
    private readonly runner: Runner,
    private readonly program: string,
    readonly socket: Socket,
    private readonly options: TmuxOptions = {},
  ) {
    this.signal = options.signal;
    this.checkedServers = options.checkedServers ?? new Map<string, PasteStyle>();
  }

  at(socket: Socket): Tmux {
    return new Tmux(this.runner, this.program, socket, this.options);
  }

  /** For cleaning up after a call that may have been cancelled. */
  uncancellable(): Tmux {
    return new Tmux(this.runner, this.program, this.socket, { ...this.options, signal: undefined });
  }

  /** Runs a chain of commands, which stops at its first error. A failure of tmux is returned, not thrown. */
  attempt(
    commands: Command[],
    { input, timeoutMs = commandMs }: { input?: string; timeoutMs?: number } = {},
  ): Promise<ProgramResult> {
    const { mayExecute, takesAnyName } = this.options;
    if (!mayExecute) commands.forEach((command) => assertHarmless(command, takesAnyName));
    const chain = commands.flatMap((command, at) => [...(at ? [';'] : []), ...command.map(asArgument)]);
    const text = chain.join(' ');
    if (text.includes('\0')) throw new Error('tmux cannot be given a NUL character. Remove it.');
    if (Buffer.byteLength(text) > chainBytes)
      throw new Error('tmux takes at most 16 KB in one command. Send less.');
    // Without -u, tmux in a C locale prints tabs and non-ASCII characters as underscores.
    const args = ['-u', ...socketFlags(this.socket), ...chain];
    const alone = commands.some(([first]) => first === 'new-session' || first === 'wait-for');
    return this.runner({ program: this.program, args, input, timeoutMs, alone }, this.signal);
  }

  async run(...commands: Command[]): Promise<string> {
    return outputOf(await this.attempt(commands));
  }

  /** Runs a list command, such as list-panes. With no server there is nothing to list. */
  async list<Field extends string>(command: Command, fields: readonly Field[]): Promise<Values<Field>[]> {
    const records = recordFormatOf(fields);
    const ran = await this.attempt([[...command, '-F', records.format]]);
    const isEmpty =
      ran.status !== 0 &&
      (noServer.test(ran.stderr) || /^(no current target|server exited)/.test(ran.stderr));
    return isEmpty ? [] : records.parse(outputOf(ran));
  }

  /**
   * The values of these variables for a session, window or pane, given by id, after the commands in
   * `before`. `rest` is what the commands in `after` printed.
   */
  async show<Field extends string>(
    target: string,
    fields: readonly Field[],
    { before = [], after = [], input }: { before?: Command[]; after?: Command[]; input?: string } = {},
  ): Promise<Values<Field> & { rest: string }> {
    const records = recordFormatOf(fields);
    // display-message falls back to some other pane when its target is missing; has-session fails.
    const show = [
      ['has-session', '-t', target],
      ['display-message', '-p', '-t', target, records.format],
    ];
    const output = outputOf(await this.attempt([...before, ...show, ...after], { input }));
    const [values] = records.parse(output);
    if (!values) throw new Error(`tmux did not describe ${target}. The server may have ended.`);
    return { ...values, rest: records.rest(output) };
  }

  /** The values of variables that belong to the server itself, or undefined if no server runs. */
  async showServer<Field extends string>(fields: readonly Field[]): Promise<Values<Field> | undefined> {
    const records = recordFormatOf(fields);
    return records.parse((await this.attempt([['display-message', '-p', records.format]])).stdout)[0];
  }

  /** Runs a command that makes something, and gives these variables for it. */
  async create<Field extends string>(
    [name = '', ...args]: Command,
    fields: readonly Field[],
  ): Promise<Values<Field>> {
    const records = recordFormatOf(fields);
    const ran = await this.attempt([[name, '-P', '-F', records.format, ...args]]);
    const [values] = records.parse(outputOf(ran));
    if (!values) throw new Error(`tmux made nothing: ${ran.stderr.trim() || 'it gave no reason'}.`);
    return values;
  }
}

function socketFlags({ name, path }: Socket): string[] {
  if (path) return ['-S', path];
  return name ? ['-L', name] : [];
}

/** Returns what tmux printed, or throws an error that says why it failed. */
export function outputOf({ status, stdout, stderr, timedOut }: ProgramResult): string {
  if (status === 0) return stdout;
  if (timedOut)
    throw new Error(`tmux did not answer in ${commandMs / 1000} seconds, so the outcome is unknown.`);
  const reason = stderr.trim().slice(0, 500) || 'it failed and gave no reason';
  if (noServer.test(reason)) throw new Error(`tmux: ${reason}. create_session starts a server.`);
  throw new Error(
    `tmux: ${reason}.${reason.startsWith("can't find") ? ' List them again for current ids.' : ''}`,
  );
}
