import { reasonOf } from '../base/errors';
import { shorten } from '../base/text';
import { prepareCall } from './arguments';
import { type Asker, confirmed, executeQuestion } from './confirm/confirmed';
import { limitResult } from './limit-result';
import { briefListing, type Listing } from './listing';
import type { Caller } from './ports/caller';
import {
  type Policy,
  policyProblem,
  selects,
  type Toolset,
  toolsets,
  type ToolSummary,
} from './ports/policy';
import type { Call, Fields, Tool, ToolOutput, ToolQuestion, ToolResult } from './tool';

/**
 * An error that is meant for the protocol layer. The dispatcher rethrows it, and does not turn it into a
 * tool's error result.
 */
export class Interruption extends Error {}

/** What a tool needs to know of its caller. */
export type Needs = Pick<Tool<unknown>, 'needsTerminal' | 'anyWindow'>;

/** What the connection supplies for one call. */
export interface Request extends Asker, Partial<Pick<Call, 'lacksTmuxTools' | 'waitsUpTo'>> {
  policy: () => Policy;
  identify: (needs: Needs) => Promise<Caller>;
}

/** Every call goes the same way: is it enabled, are the arguments valid, who calls, confirm, run, limit. */
export class Dispatcher<Services> {
  private readonly listings = new Map<Tool<Services>, Listing>();

  constructor(
    private readonly tools: Tool<Services>[],
    private readonly services: Services,
    private readonly listing: (tool: Tool<Services>) => Listing = briefListing,
  ) {}

  knows(name: string): boolean {
    return this.tools.some((tool) => tool.name === name);
  }

  enabled(policy: Policy): Tool<Services>[] {
    if (policyProblem(policy, this.tools)) return [];
    return this.tools.filter((tool) => !whyOff(tool, policy) && !tool.unavailable?.(this.services));
  }

  /** The enabled tools as `tools/list` shows them. Making a schema is slow, so each is made once. */
  list(policy: Policy, hidesTmux = false): Listing[] {
    const tools = this.enabled(policy).filter((tool) => !(hidesTmux && tool.needsTmuxServer));
    return tools.map((tool) => {
      const listed = this.listings.get(tool) ?? this.listing(tool);
      this.listings.set(tool, listed);
      return listed;
    });
  }

  allows(toolset: Toolset, policy: Policy): boolean {
    return (
      !policyProblem(policy, this.tools) && policy.selections.every((one) => one.toolsets.includes(toolset))
    );
  }

  async call(name: string, args: unknown, request: Request, inBatch = false): Promise<ToolResult> {
    try {
      return toResult(await this.run(name, args, request, inBatch));
    } catch (error) {
      if (error instanceof Interruption) throw error;
      return { content: [{ type: 'text', text: reasonOf(error) }], isError: true };
    }
  }

  /** Like `call`, but the output is not cut to size, and a failure is thrown. */
  async run(name: string, args: unknown, request: Request, inBatch = false): Promise<ToolOutput> {
    const tool = this.admit(name, request.policy(), inBatch);
    const prepared = prepareCall(tool, args);
    const caller = await request.identify(tool);
    const call: Call = {
      caller,
      signal: request.signal,
      executesFreely: this.executesFreely(request.policy()),
      lacksTmuxTools: request.lacksTmuxTools,
      waitsUpTo: request.waitsUpTo ?? (() => undefined),
      // Rows reuse the batch's caller. Part of the batch has already run, so a new lookup must not hand the
      // call to another window.
      inspect: (inner, innerArgs) =>
        this.call(inner, innerArgs, { ...request, identify: async () => caller }, true),
    };
    const context = { ...this.services, ...call };
    const assertEnabled = (): unknown => this.admit(name, request.policy(), inBatch);
    if (tool.toolset === 'execute' && request.policy().confirmExecute) {
      const describe = async (): Promise<ToolQuestion> =>
        executeQuestion(name, prepared.args, await prepared.destination(context));
      await confirmed(describe, assertEnabled, caller, request);
    }
    const agreed = await confirmed(() => prepared.question(context), assertEnabled, caller, request);
    if (tool.toolset === 'teardown' && !agreed) throw new Error(`${name} has no question, so it cannot run.`);
    request.signal.throwIfAborted();
    return prepared.run(context, agreed?.target ?? '');
  }

  private executesFreely(policy: Policy): boolean {
    return (
      !policy.confirmExecute &&
      this.tools.every((tool) => tool.toolset !== 'execute' || !whyOff(tool, policy))
    );
  }

  /** Returns the tool of this name, or throws with the reason why it may not run. */
  private admit(name: string, policy: Policy, inBatch: boolean): Tool<Services> {
    const problem = policyProblem(policy, this.tools);
    if (problem) throw new Error(`All tools are off. ${problem}`);
    const tool = this.tools.find((known) => known.name === name);
    if (!tool) throw new Error(`There is no tool "${shorten(name, 80)}". List the tools again.`);
    if (inBatch && tool.toolset !== 'inspect') {
      throw new Error(
        `${name} is in the ${tool.toolset} toolset, and a batch runs only inspect tools. Call it directly.`,
      );
    }
    if (inBatch && tool.isUnbatchable)
      throw new Error(`${name} cannot be a row of a batch. Call it directly.`);
    // Enabling the batch tool enables every tool in its rows, unless that tool is explicitly excluded.
    const off =
      (inBatch ? whyExcluded(tool, policy) : whyOff(tool, policy)) ?? tool.unavailable?.(this.services);
    if (off) throw new Error(`${name} is off: ${off}`);
    return tool;
  }
}

function whyExcluded({ name }: ToolSummary, { selections }: Policy): string | undefined {
  const against = selections.find(({ exclude }) => exclude.includes(name));
  return against && `it is excluded in ${against.source}. ${against.fixTool}`;
}

function whyOff(tool: ToolSummary, policy: Policy): string | undefined {
  if (!toolsets.includes(tool.toolset)) return 'it belongs to no toolset.';
  const against = policy.selections.find((selection) => !selects(selection, tool));
  return (
    whyExcluded(tool, policy) ??
    (against && `its toolset, ${tool.toolset}, is not enabled in ${against.source}. ${against.fixToolset}`)
  );
}

function toResult(output: ToolOutput): ToolResult {
  const fields = limitResult(
    typeof output === 'string' || Array.isArray(output) ? { result: output } : output,
  );
  return { content: [{ type: 'text', text: textOf(fields) }], structuredContent: fields };
}

/** A string result is given as plain text, which a model reads more easily than a JSON string. */
function textOf(fields: Fields): string {
  const { result, note } = fields;
  if (typeof result !== 'string') return JSON.stringify(fields);
  return typeof note === 'string' ? `[${note}]\n${result}` : result;
}
