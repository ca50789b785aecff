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
  /**
   * Asks the user, and throws unless the answer is yes. `describe` runs before and after, and a
   * different subject the second time means that the target was replaced meanwhile.
   */
  confirm: (describe: () => Promise<Omit<Question, 'caller'>>) => Promise<void>;
  /** Runs an inspect tool for a batch. */
  inspect: (tool: string, args: unknown) => Promise<ToolResult>;
}

export interface Tool<Services> extends ToolSummary {
  input: z.ZodType;
  hints: Hints;
  /** Agents that hide tools behind a search show this one from the start. */
  alwaysLoad?: boolean;
  needsTerminal?: boolean;
  /** It does the same in every window, and changes nothing, so the caller need not be located afresh. */
  anyWindow?: boolean;
  /** Why it cannot be offered just now, whatever the policy says. */
  unavailable?: (services: Services) => string | undefined;
  /** Validates the arguments, and returns the call that is ready to run. */
  prepare: (
    args: unknown,
  ) => { args: Fields; run: (context: Call & Services) => Promise<Outcome> } | z.ZodError;
}

export type Input<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape, z.core.$strict>>;

export interface Declaration<Shape extends z.ZodRawShape, Services, Context = Call & Services> extends Omit<
  Tool<Services>,
  'input' | 'prepare'
> {
  input: Shape;
  run: (args: Input<Shape>, context: Context) => Promise<Outcome>;
}

export function defineTool<Shape extends z.ZodRawShape, Services>({
  run,
  ...declaration
}: Declaration<Shape, Services>): Tool<Services> {
  const input = z.strictObject(declaration.input);
  return {
    ...declaration,
    input,
    prepare(args) {
      const parsed = input.safeParse(args);
      return parsed.success
        ? { args: parsed.data, run: (context) => run(parsed.data, context) }
        : parsed.error;
    },
  };
}

export type Listing = Fields & { name: string; inputSchema: { type: 'object' } };

/** A tool as `tools/list` shows it. */
export function listing<Services>(tool: Tool<Services>): Listing {
  const schema = z.toJSONSchema(tool.input, {
    io: 'input',
    override({ jsonSchema }) {
      // zod bounds every integer by the safe range, which would only cost the model tokens.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.propertyNames;
    },
  });
  delete schema.$schema;
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: { ...schema, type: 'object' },
    annotations: tool.hints,
    ...(tool.alwaysLoad && { _meta: { 'anthropic/alwaysLoad': true } }),
  };
}
