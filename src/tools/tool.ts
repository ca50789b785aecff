// What a tool declares, and what its handler is given.
import * as z from 'zod';
import type { Caller } from './ports/caller';
import type { Question } from './ports/confirm';
import type { ToolSummary } from './ports/policy';

/** MCP's tool annotations. */
export interface Hints {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

export type Fields = Record<string, unknown>;

/** A string or a list is delivered as `{ result }`. */
export type ToolOutput = Fields | string | unknown[];

export interface ToolResult {
  [field: string]: unknown;
  content: { type: 'text'; text: string }[];
  structuredContent?: Fields;
  isError?: boolean;
}

/** What every handler knows about the call that it serves. */
export interface Call {
  caller: Caller;
  signal: AbortSignal;
  /** The caller may use every execute tool, and the user is not asked. */
  executesFreely: boolean;
  /** The client's list of tools may lack the tools that need a tmux server. */
  lacksTmuxTools?: boolean;
  /**
   * Announces that the call may wait this long. From then on, a client that asked for progress notifications
   * gets them.
   */
  waitsUpTo: (seconds: number) => void;
  /** Runs an inspect tool for a batch. */
  inspect: (tool: string, args: unknown) => Promise<ToolResult>;
}

export interface Tool<Services> extends ToolSummary {
  input: z.ZodType;
  /** The schema of the tool's result. */
  output?: z.ZodType;
  /** Arguments whose names explain themselves. The brief listing leaves out their descriptions. */
  plainArguments?: string[];
  hints: Hints;
  /** Where the tmux tools are listed on demand, this tool is listed only while a tmux server runs. */
  needsTmuxServer?: boolean;
  /**
   * The tool cannot be a row of a batch, because several such rows could together wait far longer than one
   * call may.
   */
  isUnbatchable?: boolean;
  /** Agents that hide tools behind a search show this one from the start. */
  alwaysLoad?: boolean;
  needsTerminal?: boolean;
  /** The tool does the same in every window and changes nothing, so the caller need not be located again. */
  anyWindow?: boolean;
  /** Returns the reason if the tool cannot be offered just now, whatever the policy says. */
  unavailable?: (services: Services) => string | undefined;
  /** Validates the arguments, and returns the call that is ready to run. */
  prepare: (args: unknown) => Prepared<Call & Services> | z.ZodError;
}

/** What a tool asks the user before it runs. */
export interface ToolQuestion extends Omit<Question, 'caller'> {
  /**
   * The id of what the tool acts on. `run` gets it, so that a name is not looked up again after the user
   * agrees.
   */
  target?: string;
}

/** The terminal or pane that an execute tool acts on, for the question of termspan.confirmExecute. */
export interface Destination {
  label: string;
  /** Identifies all that the label names. The call runs only if this is unchanged after the user agrees. */
  identity: string;
}

/** A call whose arguments are valid and are bound to the tool's handlers. */
export interface Prepared<Context> {
  args: Fields;
  destination: (context: Context) => Promise<Destination | undefined>;
  question: (context: Context) => Promise<ToolQuestion | undefined>;
  run: (context: Context, target: string) => Promise<ToolOutput>;
}

export type Input<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape, z.core.$strict>>;

/** The part of a declaration that is the same in every toolset. */
export interface Basics<Shape extends z.ZodRawShape, Services> extends Omit<
  Tool<Services>,
  'input' | 'prepare' | 'toolset'
> {
  input: Shape;
}

/**
 * A teardown tool must have a question, and an execute tool may. The dispatcher calls `question` and
 * `destination` before it asks the user and again after the user agrees, so they must change nothing.
 */
export type Behaviour<Args, Context> =
  | {
      toolset: 'teardown';
      destination?: undefined;
      question: (args: Args, context: Context) => Promise<ToolQuestion & { target: string }>;
      run: (args: Args, context: Context, target: string) => Promise<ToolOutput>;
    }
  | {
      toolset: 'execute';
      destination?: (args: Args, context: Context) => Promise<Destination | undefined>;
      question?: (args: Args, context: Context) => Promise<ToolQuestion | undefined>;
      /** `target` is empty unless the user was asked, and agreed. */
      run: (args: Args, context: Context, target: string) => Promise<ToolOutput>;
    }
  | {
      toolset: 'inspect' | 'manage';
      destination?: undefined;
      question?: undefined;
      run: (args: Args, context: Context) => Promise<ToolOutput>;
    };

/** For a family of tools whose handlers take other arguments, or another context, than the dispatcher gives. */
export type Adapt<Services, Args, Context> = (args: Fields, context: Call & Services) => [Args, Context];

export function defineTool<Shape extends z.ZodRawShape, Services>(
  declaration: Basics<Shape, Services> & Behaviour<Input<Shape>, Call & Services>,
): Tool<Services> {
  // The arguments have passed this very declaration's schema.
  return defineAdaptedTool(declaration, (args, context) => [args as Input<Shape>, context]);
}

export function defineAdaptedTool<Services, Args, Context>(
  { destination, question, run, ...declaration }: Basics<z.ZodRawShape, Services> & Behaviour<Args, Context>,
  adapt: Adapt<Services, Args, Context>,
): Tool<Services> {
  const input = z.strictObject(declaration.input);
  return {
    ...declaration,
    input,
    prepare(given) {
      const { data: args, error } = input.safeParse(given);
      if (error) return error;
      return {
        args,
        destination: async (context) => destination?.(...adapt(args, context)),
        question: async (context) => question?.(...adapt(args, context)),
        run: (context, target) => run(...adapt(args, context), target),
      };
    },
  };
}
