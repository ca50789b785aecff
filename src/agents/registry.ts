import type { Adapter } from './adapter';
import { customAgents } from './custom';
import { claude } from './vendors/claude';
import { codex } from './vendors/codex';
import { copilot } from './vendors/copilot';
import { gemini } from './vendors/gemini';
import { opencode } from './vendors/opencode';
import { pi } from './vendors/pi';
import { qwen } from './vendors/qwen';

export const builtInAgents: Adapter[] = [claude, codex, gemini, copilot, opencode, qwen, pi];

export function builtInAgent(id: unknown): Adapter | undefined {
  return builtInAgents.find((agent) => agent.id === id);
}

/** The built-in agents and the user's own. An entry with a built-in's id changes how that agent starts. */
export class Registry {
  readonly agents: Adapter[];
  /** What is wrong with the setting. Its valid entries are used all the same. */
  readonly problem?: string;

  constructor(setting?: unknown) {
    const { agents, problem } = customAgents(setting, builtInAgents);
    this.agents = agents;
    this.problem = problem;
  }

  get(id: unknown): Adapter | undefined {
    return this.agents.find((agent) => agent.id === id);
  }
}
