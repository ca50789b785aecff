import type { ToolSelection } from '../../base/tool-selection';

export const toolsets = ['inspect', 'manage', 'execute', 'teardown'] as const;
export type Toolset = (typeof toolsets)[number];
export const defaultToolsets: Toolset[] = ['inspect', 'manage', 'execute'];

/**
 * A choice of tools from one source, such as a setting or a flag. The names are as people typed them, and are
 * not validated yet.
 */
export interface Selection extends ToolSelection {
  /** Where the choice was made, such as "the user's settings". */
  source: string;
  /** Sentences that say how to enable a whole toolset, or a single tool, in that source. */
  fixToolset: string;
  fixTool: string;
}

export interface Policy {
  /** A tool is on only if every selection has it, so a further selection can only narrow. */
  selections: Selection[];
  confirmExecute: boolean;
}

/** A tool, as a person choosing tools sees it. */
export interface ToolSummary {
  name: string;
  toolset: Toolset;
  description: string;
}

export function selects(selection: Selection, { name, toolset }: ToolSummary): boolean {
  return (
    !selection.exclude.includes(name) &&
    (selection.toolsets.includes(toolset) || selection.include.includes(name))
  );
}

/**
 * The inclusions and exclusions that give exactly the `chosen` tools. An existing entry that its toolset
 * makes redundant is kept if it agrees with the choice, because it matters again once that toolset is
 * switched on or off.
 */
export function exceptionsFor(
  chosen: string[],
  { toolsets: enabled, include, exclude }: ToolSelection,
  tools: ToolSummary[],
): Pick<ToolSelection, 'include' | 'exclude'> {
  const on = tools.filter(({ name }) => chosen.includes(name));
  const off = tools.filter(({ name }) => !chosen.includes(name));
  return {
    include: on
      .filter(({ name, toolset }) => include.includes(name) || !enabled.includes(toolset))
      .map(({ name }) => name),
    exclude: off
      .filter(({ name, toolset }) => exclude.includes(name) || enabled.includes(toolset))
      .map(({ name }) => name),
  };
}

/**
 * Describes the first unknown toolset or tool in a policy. A policy that names one enables no tool at all.
 */
export function policyProblem({ selections }: Policy, tools: ToolSummary[]): string | undefined {
  for (const { toolsets: sets, include, exclude, source } of selections) {
    const set = sets.find((name) => !toolsets.some((known) => known === name));
    if (set !== undefined) {
      return `There is no toolset "${set}", named in ${source}. The toolsets are ${toolsets.join(', ')}.`;
    }
    const tool = [...include, ...exclude].find((name) => !tools.some((known) => known.name === name));
    if (tool !== undefined) return `There is no tool "${tool}", named in ${source}. Correct or remove it.`;
  }
  return undefined;
}

export interface TmuxSettings {
  enabled: boolean;
  path: string;
  /** Whether the tmux tools are always listed, or only while a tmux server runs. */
  list: 'whenRunning' | 'always';
}
