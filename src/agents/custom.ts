import { isStringList } from '../base/json';
import type { AgentDefinition } from './definition';
import { knownAgents } from './known';

const lists = ['args', 'promptArgs', 'modelArgs', 'continueArgs'] as const;

/** The known agents and those of the user's setting. One with a known id changes how that agent starts. */
export function withCustomAgents(setting: unknown): AgentDefinition[] {
  const agents = new Map(knownAgents.map((agent) => [agent.id, agent]));
  for (const [at, entry] of [setting ?? []].flat().entries()) {
    const fields: Record<string, unknown> = typeof entry === 'object' ? { ...entry } : {};
    const wrong = (what: string): Error =>
      new Error(`Entry ${at + 1} of the setting termspan.agents ${what}.`);
    const { id, title, command } = fields;
    if (typeof id !== 'string' || !id || typeof command !== 'string' || !command)
      throw wrong('needs an "id" and a "command"');
    const [always, prompt, model, last] = lists.map((key) => {
      const list = fields[key];
      if (list === undefined || isStringList(list)) return list;
      throw wrong(`needs a list of strings for "${key}"`);
    });
    const known = agents.get(id);
    const launches = {
      ...known?.launches,
      always: [...(known?.launches.always ?? []), ...(always ?? [])],
      prompt: prompt ?? known?.launches.prompt ?? ['--', '{prompt}'],
      model: model ?? known?.launches.model,
      continue: last ?? known?.launches.continue,
    };
    agents.set(id, {
      ...known,
      id,
      title: typeof title === 'string' ? title : (known?.title ?? id),
      program: command,
      launches,
    });
  }
  return [...agents.values()];
}

const uncheckedFlag =
  /^(--dangerously-|--yolo$|-y$|--yes(-always)?$|--full-auto$|--allow-all)|(^|=)(yolo|bypassPermissions|never|danger-full-access)$/;

/** An argument that turns an agent's permission checks off. */
export function uncheckedArgument({ launches }: AgentDefinition): string | undefined {
  return [...(launches.always ?? []), ...launches.prompt].find((word) => uncheckedFlag.test(word));
}
