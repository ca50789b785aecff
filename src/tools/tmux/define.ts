// What all tmux tools share. Where a comment in this folder names no version, it describes tmux 3.2a to 3.7c.
import * as z from 'zod';
import type { ProcessTable } from '../../system/processes/table';
import { Matcher } from '../../tmux/matcher';
import type { Typing } from '../../tmux/new-output';
import type { Runner } from '../../tmux/runner';
import { type Socket, Tmux } from '../../tmux/tmux';
import type { PasteStyle } from '../../tmux/versions';
import type { Caller, PaneRef } from '../ports/caller';
import type { TerminalAccess } from '../ports/terminals';
import type { Toolset } from '../ports/policy';
import { type Basics, type Behaviour, type Call, defineAdaptedTool, type Input, type Tool } from '../tool';

export interface TmuxSetup {
  runner: Runner;
  processes: ProcessTable;
  /** The path of tmux, or why its tools are off. */
  program: () => { path: string } | { off: string };
  /** In the editor: a way to run tmux that works even while the tmux tools are off. */
  client?: () => Tmux | undefined;
  /**
   * The server to use when a call names none. It takes precedence over the server that the caller runs in.
   */
  socket?: Socket;
  /** Whether run_command keeps its line out of the shell's history unless told otherwise. */
  suppressHistory: boolean;
  waitMaxSeconds: number;
  /** The folder in which each run_command gets a folder of its own. */
  runsFolder: string;
  /** In the editor: what the user has to agree to before this is typed for an agent. */
  questionForPane?: TerminalAccess['questionForPane'];
  /** In the editor: calls the user, on behalf of a caller. */
  callUser?: (caller: Caller, message: string) => Promise<unknown>;
}

/** What tmux tools share between calls. */
export interface TmuxState {
  matcher: Matcher;
  checkedServers: Map<string, PasteStyle>;
  /**
   * The panes in which a run_command is under way. This set and the three maps below use `paneKey` for their
   * keys.
   */
  running: Set<string>;
  lastTyped: Map<string, Typing>;
  /** The shell and the prompt at which a command was last typed. */
  prompts: Map<string, string>;
  paneProcesses: Map<string, PaneProcess>;
}

export type PaneProcess = PaneRef & { pid: number; start?: string };

const maxRememberedPanes = 100;

/** Sets an entry in one of the maps of `TmuxState`. A full map is emptied first, so that it stays small. */
export function rememberForPane<Value>(map: Map<string, Value>, key: string, value: Value): void {
  if (map.size >= maxRememberedPanes) map.clear();
  map.set(key, value);
}

export interface TmuxServices {
  tmux: TmuxSetup & TmuxState;
}

export function tmuxServices(setup: TmuxSetup): TmuxServices {
  return {
    tmux: {
      ...setup,
      matcher: new Matcher(),
      checkedServers: new Map(),
      running: new Set(),
      lastTyped: new Map(),
      prompts: new Map(),
      paneProcesses: new Map(),
    },
  };
}

/**
 * A tool can reach tmux only through `tmux`, which accepts only the commands that the tool's toolset allows.
 */
export type TmuxContext = Call & { tmux: Tmux; setup: Omit<TmuxSetup, 'runner' | 'program'> & TmuxState };

export function whyNoTmux({ tmux }: TmuxServices): string | undefined {
  const program = tmux.program();
  return 'off' in program ? program.off : undefined;
}

function tmuxAt(
  { tmux, signal, executesFreely }: Call & TmuxServices,
  socket: Socket,
  toolset: Toolset,
): Tmux {
  const program = tmux.program();
  if ('off' in program) throw new Error(program.off);
  const mayExecute = toolset === 'execute' || toolset === 'teardown';
  return new Tmux(tmux.runner, program.path, socket, {
    signal,
    mayExecute,
    // A caller that can run any command gains nothing from a name that tmux may run later.
    takesAnyName: executesFreely,
    checkedServers: tmux.checkedServers,
  });
}

// A user's aliases and hooks can extend any tmux command, so no tmux tool is marked as read-only or harmless.
const hints = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true };

const socketName = z
  .string()
  .refine((name) => /^[^/\0]{0,100}$/.test(name), 'is a name for tmux -L, not a path')
  .optional()
  .describe('Server (tmux -L); default: yours');

const plainArguments = [
  'session_name',
  'session_id',
  'window_id',
  'window_index',
  'window_name',
  'socket_name',
];

type TmuxDeclaration<Shape extends z.ZodRawShape> = Omit<Basics<Shape, TmuxServices>, 'hints' | 'output'> &
  Behaviour<Input<Shape>, TmuxContext> & {
    /** The tool acts on no single server, so it takes no socket_name. */
    serverless?: boolean;
    output: z.ZodRawShape;
  };

/** Supplies the hints, the socket_name argument and the server that it names. */
export function defineTmuxTool<Shape extends z.ZodRawShape>({
  serverless,
  ...tool
}: TmuxDeclaration<Shape>): Tool<TmuxServices> {
  // An empty name means the default server. A teardown tool refuses it, so that a slip cannot kill something
  // there.
  const server =
    tool.toolset === 'teardown' ? socketName.refine((name) => name !== '', 'must not be empty') : socketName;
  const input: z.ZodRawShape = serverless ? tool.input : { ...tool.input, socket_name: server };
  return defineAdaptedTool<TmuxServices, Input<Shape>, TmuxContext>(
    {
      needsTmuxServer: true,
      ...tool,
      input,
      // Any result may get a note, such as one on what was cut.
      output: z.object({ ...tool.output, note: z.string().optional() }),
      plainArguments,
      hints,
      anyWindow: tool.toolset === 'inspect',
      unavailable: whyNoTmux,
    },
    ({ socket_name: name, ...args }, context) => {
      const { tmux: setup, caller } = context;
      const socket =
        typeof name === 'string' && name ? { name } : (setup.socket ?? { path: caller.pane?.socket });
      return [args as Input<Shape>, { ...context, setup, tmux: tmuxAt(context, socket, tool.toolset) }];
    },
  );
}

export function paneKey({ socket }: Tmux, pane: string): string {
  return `${socket.path ?? socket.name ?? ''}${pane}`;
}
