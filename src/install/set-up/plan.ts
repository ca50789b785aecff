// Works out which steps Set Up offers. It changes nothing.
import type { Adapter, FileChange, SetUpChanges } from '../../agents/adapter';
import { isRegistered } from '../../agents/own-commands';
import { messageOf } from '../../base/errors';
import { isSameData } from '../../base/json';
import { allowSetting, type Circumstances, isEnvironmentFree } from '../environment';
import { type Change, isInPlace, type SettingChange } from './changes';

/** One line of Set Up, which the user can untick. */
export interface Step {
  id: string;
  label: string;
  changes: Change[];
  /** What else the user should know before they agree. */
  remark?: string;
  /** The steps without which this one would do harm. */
  needs?: string[];
}

export interface Situation extends Circumstances {
  /** The agents that are installed. */
  agents: Adapter[];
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
      // One setting lets several agents title and notify, and is listed once.
      for (const step of await stepsFor(agent, situation))
        if (!steps.some(({ changes }) => isSameData(changes, step.changes))) steps.push(step);
    } catch (error) {
      problems.push(`${agent.title} cannot be set up. ${messageOf(error)}`);
    }
  }
  return { steps, problems };
}

function changesOf({ id, connect }: Adapter, { home, env }: Circumstances): SetUpChanges {
  return connect?.setUp?.(home.installation(id), { home: home.user, env }) ?? {};
}

/** The step that connects an agent in its own files, whatever else connects it. */
export async function connectByFiles(agent: Adapter, circumstances: Circumstances): Promise<Step> {
  const changes = await missing(changesOf(agent, circumstances).connect);
  return { id: `connect ${agent.id}`, label: `Connect ${agent.title}`, changes };
}

async function stepsFor(agent: Adapter, situation: Situation): Promise<Step[]> {
  const { titles } = situation;
  const { id, title } = agent;
  const files = changesOf(agent, situation);
  const environment = (await isEnvironmentFree(agent, situation)) ? agent.connect?.environment : undefined;
  const connect: Step =
    files.connect && !environment
      ? await connectByFiles(agent, situation)
      : {
          id: `connect ${id}`,
          label: `Connect ${title}`,
          changes: await connectOtherwise(agent, environment?.setting, situation),
        };
  const allow: Step = {
    id: `allow ${id}`,
    label: `Let ${title} title and notify without asking`,
    changes: environment?.asks ? turnOn(allowSetting, situation) : await missing(files.allow),
    remark:
      environment &&
      'It also covers the other agents that new terminals connect, and those that Termspan starts.',
    // An agent may refuse to start with a rule for a server that has no command.
    needs: connect.changes.length > 0 ? [connect.id] : [],
  };
  const hooks: Step = {
    id: `hooks ${id}`,
    label: `Follow ${title}'s requests in tmux and after a reload`,
    changes: await missing(files.hooks),
    remark: `${title} asks you once whether to trust these hooks.`,
  };
  const titlesOff: Step = {
    id: `titles ${id}`,
    label: `Turn off ${title}'s own titles, which overwrite Termspan's`,
    changes: titles.reachTabs || titles.fix ? await missing(files.titlesOff) : [],
    remark: 'This holds outside the editor too.',
    // The hooks come first, because in tmux the agent's title is the only other sign that it waits.
    needs: [...(titles.reachTabs ? [] : [sequenceStep]), ...(hooks.changes.length > 0 ? [hooks.id] : [])],
  };
  return [connect, allow, hooks, titlesOff].filter(({ changes }) => changes.length > 0);
}

/**
 * Connects an agent by a setting or by its own command. `setting` is the switch that connects it through the
 * environment, where that can be done.
 */
async function connectOtherwise(
  agent: Adapter,
  setting: string | undefined,
  situation: Situation,
): Promise<Change[]> {
  const { home, env } = situation;
  if (await isRegistered(agent, { home: home.user, env })) return [];
  if (setting) return turnOn(setting, situation);
  const { commands } = agent.connect ?? {};
  if (!commands) return [];
  const args = commands.add(home.installation(agent.id));
  return [{ kind: 'command', agent: agent.id, program: agent.program, args, undoArgs: commands.remove }];
}

function turnOn(key: string, situation: Situation): Change[] {
  return situation.isOn(key) ? [] : [{ kind: 'setting', key, value: true }];
}

async function missing(changes: FileChange[] = []): Promise<Change[]> {
  const inPlace = await Promise.all(changes.map(isInPlace));
  return changes.filter((_, at) => !inPlace[at]);
}
