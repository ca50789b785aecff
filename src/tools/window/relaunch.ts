// How a past conversation, or an agent that ended with the editor, is started again.
import { type Adapter, fill } from '../../agents/adapter';
import { builtInAgent } from '../../agents/registry';
import { uncheckedOption } from '../../agents/unchecked';
import type { Conversation } from '../../roster/conversations';
import type { OpenAgent } from '../../roster/open-agents';
import type { AgentStarter, Launch } from './agent-starter';

/** One of the user's own agents resumes its conversations itself, if it can, since it may have another account. */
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
 * Of its old command line only the model is kept. `carried` names what turns its checks off all the same, since that
 * is in the user's own definition of the agent, or in their script around it. Throws if it is not installed.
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
  // Codex refuses a flag that is given twice.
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
