// Connects agents with no change to their files: by variables in new terminals, or by arguments for one launch.
import { delimiter } from 'node:path';
import type { Adapter } from '../agents/adapter';
import { isRegistered } from '../agents/own-commands';
import { builtInAgents } from '../agents/registry';
import { exists } from '../system/files';
import type { Home } from './home';

export const allowSetting = 'termspan.allowTitleAndNotify';

/** What decides how an agent is connected. */
export interface Circumstances {
  home: Home;
  /** The environment that a new terminal would have without Termspan. */
  env: NodeJS.ProcessEnv;
  /** Whether one of Termspan's switches is on. */
  isOn(setting: string): boolean;
}

export interface Variable {
  how: 'prepend' | 'append' | 'replace';
  value: string;
}

/** Whether a variable can connect the agent without hiding a configuration of the user's or an administrator's. */
export async function isEnvironmentFree(
  { connect, id }: Adapter,
  { env, home }: Circumstances,
): Promise<boolean> {
  const environment = connect?.environment;
  if (!environment || environment.isList) return environment !== undefined;
  const value = env[environment.variable];
  // An editor that was started from one of our terminals has inherited our own value.
  const isOurs = [true, false].some((allows) => value === environment.value(home.installation(id), allows));
  if (value && !isOurs) return false;
  return !environment.hides || !(await exists(environment.hides(env)));
}

export async function isConnectedByEnvironment(
  agent: Adapter,
  circumstances: Circumstances,
): Promise<boolean> {
  const setting = agent.connect?.environment?.setting;
  return setting !== undefined && circumstances.isOn(setting) && isEnvironmentFree(agent, circumstances);
}

/** The variables that Termspan gives to new terminals. */
export async function terminalVariables(
  circumstances: Circumstances,
  titlesReachTabs: boolean,
): Promise<Map<string, Variable>> {
  const { home } = circumstances;
  const variables = new Map<string, Variable>([['PATH', { how: 'prepend', value: home.bin + delimiter }]]);
  const set = (values: Record<string, string> = {}): void => {
    for (const [name, value] of Object.entries(values)) variables.set(name, { how: 'replace', value });
  };
  for (const agent of builtInAgents) {
    const { environment, stateVariables = {} } = agent.connect ?? {};
    // A different value that the user has set stays.
    for (const [name, value] of Object.entries(stateVariables))
      if ((circumstances.env[name] ?? value) === value) set({ [name]: value });
    if (!environment || !(await isConnectedByEnvironment(agent, circumstances))) continue;
    const value = environment.value(home.installation(agent.id), circumstances.isOn(allowSetting));
    variables.set(
      environment.variable,
      environment.isList ? { how: 'append', value: delimiter + value } : { how: 'replace', value },
    );
    if (titlesReachTabs) set(agent.launch.titlesOff?.env);
  }
  return variables;
}

/** Termspan's configuration for one launch, if the agent does not get it another way. */
export async function connectingArguments(agent: Adapter, circumstances: Circumstances): Promise<string[]> {
  const { home, env } = circumstances;
  const { carry, preAllow = [] } = agent.connect ?? {};
  const own = { ...env, ...agent.launch.env };
  if (await isConnectedByEnvironment(agent, { ...circumstances, env: own })) return [];
  const registered = await isRegistered(agent, { home: home.user, env: own });
  const carried = registered ? [] : (carry?.(home.installation(agent.id)) ?? []);
  const allows = (registered || carried.length > 0) && circumstances.isOn(allowSetting);
  return [...carried, ...(allows ? preAllow : [])];
}
