import * as z from 'zod';
import type { Caller } from './ports/caller';
import type { Question } from './ports/confirm';
import type { ToolSummary } from './ports/policy';

export interface Hints {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

export type Fields = Record<string, unknown>;

/** A string or a list is delivered as `{ result }`. */
export type Outcome = Fields | string | unknown[];

export interface ToolResult {
  [field: string]: unknown;
  content: { type: 'text'; text: string }[];
  structuredContent?: Fields;
  isError?: boolean;
}

export interface Call {
  caller: Caller;
  signal: AbortSignal;
  /** The caller may use every execute tool, and the user is not asked. */
  executesFreely: boolean;
  /** The client may have a list of tools that lacks those which need a tmux server. */
  lacksTmuxTools?: boolean;
  /** Says that the call waits for up to so long. A client that has asked for progress gets it from then on. */
  waitsUpTo: (seconds: number) => void;
  /** Runs an inspect tool for a batch. */
  inspect: (tool: string, args: unknown) => Promise<ToolResult>;
}

export interface Tool<Services> extends ToolSummary {
  input: z.ZodType;
  /** The fields of its result. */
  output?: z.ZodType;
  /** The arguments whose names say what they are, so that a brief listing need not. */
  plainArguments?: string[];
  hints: Hints;
  /** A lean list has it only while a tmux server runs. */
  needsTmuxServer?: boolean;
  /** It is no row for a batch, whose rows together would wait far beyond the longest wait. */
  isUnbatchable?: boolean;
  /** Agents that hide tools behind a search show this one from the start. */
  alwaysLoad?: boolean;
  needsTerminal?: boolean;
  /** It does the same in every window, and changes nothing, so the caller need not be located afresh. */
  anyWindow?: boolean;
  /** Why it cannot be offered just now, whatever the policy says. */
  unavailable?: (services: Services) => string | undefined;
  /** Validates the arguments, and returns the call that is ready to run. */
  prepare: (args: unknown) => Prepared<Call & Services> | z.ZodError;
}

/** What a tool asks the user before it runs. */
export interface ToolQuestion extends Omit<Question, 'caller'> {
  /** The id of what it acts on. `run` gets it, so that a name is not looked up again after the yes. */
  target?: string;
}

/** The terminal or pane that an execute tool acts on, for the question of termspan.confirmExecute. */
export interface Destination {
  label: string;
  /** It must be the same after the yes, so it covers all that the label names. */
  identity: string;
}

export interface Prepared<Context> {
  args: Fields;
  destination: (context: Context) => Promise<Destination | undefined>;
  question: (context: Context) => Promise<ToolQuestion | undefined>;
  run: (context: Context, target: string) => Promise<Outcome>;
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
 * `destination` before it asks and again after the yes, so they only look.
 */
export type Behaviour<Args, Context> =
  | {
      toolset: 'teardown';
      destination?: undefined;
      question: (args: Args, context: Context) => Promise<ToolQuestion & { target: string }>;
      run: (args: Args, context: Context, target: string) => Promise<Outcome>;
    }
  | {
      toolset: 'execute';
      destination?: (args: Args, context: Context) => Promise<Destination | undefined>;
      question?: (args: Args, context: Context) => Promise<ToolQuestion | undefined>;
      /** `target` is empty unless the user was asked, and agreed. */
      run: (args: Args, context: Context, target: string) => Promise<Outcome>;
    }
  | {
      toolset: 'inspect' | 'manage';
      destination?: undefined;
      question?: undefined;
      run: (args: Args, context: Context) => Promise<Outcome>;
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
