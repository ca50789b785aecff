import { messageOf } from '../base/errors';
import { asObject, asString, isObject, isStringList, type JsonObject } from '../base/json';
import type { Adapter } from './adapter';

/**
 * Merges the entries of the setting termspan.agents into the built-in agents. `problem` is about the first invalid
 * entry.
 */
export function customAgents(setting: unknown, builtIn: Adapter[]): { agents: Adapter[]; problem?: string } {
  const agents = new Map(builtIn.map((agent) => [agent.id, agent]));
  let problem: string | undefined;
  for (const [at, entry] of [setting ?? []].flat().entries()) {
    try {
      const fields = asObject(entry);
      const agent = adapterFor(fields, agents.get(String(fields.id)));
      agents.set(agent.id, agent);
    } catch (error) {
      problem ??= `Entry ${at + 1} of the setting termspan.agents ${messageOf(error)}.`;
    }
  }
  return { agents: [...agents.values()], problem };
}

function adapterFor(fields: JsonObject, known: Adapter | undefined): Adapter {
  const id = asString(fields.id);
  const program = asString(fields.command);
  if (!id || !program) throw new Error('needs an "id" and a "command"');
  const list = (key: string): string[] | undefined => {
    const value = fields[key];
    if (value === undefined || isStringList(value)) return value;
    throw new Error(`needs a list of strings for "${key}"`);
  };
  const always = list('args') ?? [];
  const resume = list('resumeArgs');
  const takesId = resume?.some((word) => word.includes('{id}'));
  const usual = known?.launch.args;
  const args = {
    ...usual,
    always: [...(usual?.always ?? []), ...always],
    prompt: list('promptArgs') ?? usual?.prompt ?? ['--', '{prompt}'],
    model: list('modelArgs') ?? usual?.model,
    continue: list('continueArgs') ?? usual?.continue,
    resume: takesId ? resume : usual?.resume,
    browse: resume && !takesId ? resume : usual?.browse,
  };
  return {
    ...known,
    id,
    title: asString(fields.title) ?? known?.title ?? id,
    program,
    recognise: known?.recognise ?? { words: [program, ...always] },
    launch: { ...known?.launch, args, env: variablesIn(fields.env) },
  };
}

function variablesIn(env: unknown): Record<string, string> | undefined {
  if (env === undefined) return undefined;
  const entries = Object.entries(asObject(env));
  const strings = entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  if (!isObject(env) || strings.length < entries.length)
    throw new Error('needs an object of strings for "env"');
  return Object.fromEntries(strings);
}
