// How a past conversation, or an agent that ended with the editor, is started again.
import { type Adapter, fill } from '../../agents/adapter';
import { builtInAgent } from '../../agents/registry';
import { uncheckedOption } from '../../agents/unchecked';
import type { Conversation } from '../../roster/conversations';
import type { OpenAgent } from '../../roster/open-agents';
import type { AgentStarter, Launch } from './agent-starter';

/**
 * The id of the agent that should resume a conversation. If a user-defined agent began it and can resume,
 * that agent is chosen, because it may use another account than the built-in one.
 */
export function resumerOf(
  { kind, launchedAs }: Pick<Conversation, 'kind' | 'launchedAs'>,
  agents: Adapter[],
): string {
  return agents.find(({ id, launch }) => id === launchedAs && launch.args.resume)?.id ?? kind;
}

export function resumeLaunch(
  agent: Adapter,
  {
    id,
    title,
    titledBy,
    cwd,
    env,
  }: Pick<Conversation, 'id' | 'titledBy' | 'cwd' | 'env'> & { title?: string },
  how: 'resume' | 'fork',
): Launch {
  return {
    agent,
    cwd,
    env,
    args: fill(agent.launch.args[how] ?? [], { id }),
    known:
      how === 'resume'
        ? { title, titledBy, conversation: { id, at: Date.now(), folder: cwd, isResumed: true } }
        : { title: `Fork of ${title}`, titledBy: 'prompt' },
  };
}

/**
 * How to restart an agent that ended with the editor. Only the model is kept from its old command line.
 * `carried` names an option that still turns its permission checks off, because the option is in the user's
 * definition of the agent or in their wrapper script. Throws if the agent is not installed.
 */
export function relaunchOf(
  ended: OpenAgent,
  starter: Pick<AgentStarter, 'agents' | 'installed'>,
): { launch: Launch; carried?: string } {
  const { conversation: id, kind, launchedAs, title, titledBy, cwd, env, model, unchecked } = ended;
  const agent = starter.installed(id ? resumerOf(ended, starter.agents()) : (launchedAs ?? kind));
  const launch =
    id && agent.launch.args.resume
      ? resumeLaunch(agent, { ...ended, id }, 'resume')
      : { agent, cwd, env, known: { title, titledBy } };
  const modelArgs = model ? fill(agent.launch.args.model ?? [], { model }) : [];
  // Codex 0.177.3 refuses a flag that is given twice.
  const hasOwnModel = agent.launch.args.always?.some((arg) => /^(--model|-m)(=|$)/.test(arg));
  const isOwnProgram = agent.program !== builtInAgent(kind)?.program;
  return {
    launch: {
      ...launch,
      args: [...(launch.args ?? []), ...(hasOwnModel ? [] : modelArgs)],
      ignoresAlias: unchecked !== undefined,
    },
    carried: uncheckedOption(agent) ?? (isOwnProgram ? unchecked : undefined),
  };
}
