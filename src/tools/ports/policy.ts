import type { ToolSelection } from '../../base/tool-selection';

export const toolsets = ['inspect', 'manage', 'execute', 'teardown'] as const;
export type Toolset = (typeof toolsets)[number];
export const defaultToolsets: Toolset[] = ['inspect', 'manage', 'execute'];

/** One party's choice of tools. Names are unchecked, as people typed them. */
export interface Selection extends ToolSelection {
  /** Where it was made, such as "the user's settings". */
  source: string;
  /** A sentence on how to enable a tool there, by its toolset or singly. */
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
 * The inclusions and exclusions that give exactly the `chosen` tools. One that its toolset makes needless just
 * now is kept while the choice agrees with it, since it counts again when that toolset is switched.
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

/** Names the first unknown toolset or tool. A policy with one enables nothing. */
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
  /** When a lean list has the tmux tools. */
  list: 'whenRunning' | 'always';
}
