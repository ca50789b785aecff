import type { AgentDefinition, NewFile, TomlEdit } from '../../agents/definition';
import { isRegistered } from '../../agents/own-commands';
import { messageOf } from '../../base/errors';
import type { Home } from '../home';
import { type Change, isInPlace, type SettingChange } from './changes';

/** One line of Set Up, which the user can untick. */
export interface Step {
  id: string;
  label: string;
  changes: Change[];
  /** What else the user should know before they agree. */
  remark?: string;
  /** A step without which this one would do harm. */
  needs?: string;
}

export interface Situation {
  home: Home;
  env: NodeJS.ProcessEnv;
  /** The agents that are installed. */
  agents: AgentDefinition[];
  /** Whether one of Termspan's switches is on. */
  isOn(setting: string): boolean;
  /** Whether our titles reach background tabs; if not, the setting that would make them, if any would. */
  titles: { reachTabs: boolean; fix?: SettingChange };
}

export const sequenceStep = 'sequence';

/** What is left to set up. An agent whose files cannot be read gives a problem in place of its steps. */
export async function planSetUp(situation: Situation): Promise<{ steps: Step[]; problems: string[] }> {
  const { reachTabs, fix } = situation.titles;
  const steps: Step[] = [];
  const problems: string[] = [];
  if (!reachTabs && fix) {
    const remark = 'Shells that set titles of their own then show those too.';
    steps.push({ id: sequenceStep, label: 'Show titles on background tabs', changes: [fix], remark });
  }
  for (const agent of situation.agents) {
    try {
      steps.push(...(await stepsFor(agent, situation)));
    } catch (error) {
      problems.push(`${agent.title} cannot be set up. ${messageOf(error)}`);
    }
  }
  return { steps, problems };
}

async function stepsFor(agent: AgentDefinition, situation: Situation): Promise<Step[]> {
  const { home, env, titles } = situation;
  const { id, title, settings } = agent;
  const files = agent.setUp?.(home.installation(id), home.user, env) ?? {};
  const connect: Step = {
    id: `connect ${id}`,
    label: `Connect ${title}`,
    changes: files.connect ? await missing(files.connect) : await connectOtherwise(agent, situation),
  };
  const allow: Step = {
    id: `allow ${id}`,
    label: `Let ${title} title and notify without asking`,
    changes: settings ? turnOn(settings.allow, situation) : await missing(files.allow),
    remark: settings && 'It also covers the agents that Termspan starts.',
    // Codex refuses to start with a rule for a server that has no command.
    needs: connect.changes.length > 0 ? connect.id : undefined,
  };
  const titlesOff: Step = {
    id: `titles ${id}`,
    label: `Turn off ${title}'s own titles, which overwrite Termspan's`,
    changes: titles.reachTabs || titles.fix ? await missing(files.titlesOff) : [],
    remark: 'This holds outside the editor too.',
    needs: titles.reachTabs ? undefined : sequenceStep,
  };
  return [connect, allow, titlesOff].filter(({ changes }) => changes.length > 0);
}

async function connectOtherwise(agent: AgentDefinition, situation: Situation): Promise<Change[]> {
  const { home, env } = situation;
  if (await isRegistered(agent, home.user, env)) return [];
  if (agent.settings) return turnOn(agent.settings.connect, situation);
  const args = agent.connect?.(home.installation(agent.id));
  return args
    ? [{ kind: 'command', agent: agent.id, program: agent.program, args, undoArgs: agent.disconnect ?? [] }]
    : [];
}

function turnOn(key: string, situation: Situation): Change[] {
  return situation.isOn(key) ? [] : [{ kind: 'setting', key, value: true }];
}

async function missing(changes: (TomlEdit | NewFile)[] = []): Promise<Change[]> {
  const inPlace = await Promise.all(changes.map(isInPlace));
  return changes.filter((_, at) => !inPlace[at]);
}
