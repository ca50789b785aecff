import { claude } from './claude';
import { codex } from './codex';
import type { AgentDefinition } from './definition';
import { gemini } from './gemini';

export const knownAgents: AgentDefinition[] = [claude, codex, gemini];

export function agentOfKind(kind: unknown): AgentDefinition | undefined {
  return knownAgents.find(({ id }) => id === kind);
}

/** The agent that a command line runs, directly or as the script of a JavaScript runtime. */
export function recognize(argv: string[]): AgentDefinition | undefined {
  const [program = '', ...rest] = argv.map((arg) => arg.replaceAll('\\', '/').replace(/\.exe$/i, '.exe'));
  const isRuntime = /(^|\/)(node|nodejs|bun)(\.exe)?$/i.test(program);
  const path = isRuntime ? (rest.find((arg) => !arg.startsWith('-')) ?? '') : program;
  // A process that retitles itself has one argument with spaces in it.
  const [title = ''] = path.split(' ');
  return knownAgents.find((agent) => agent.path?.test(path) || title === agent.program);
}
