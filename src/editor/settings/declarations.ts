import { asObject, asString, type JsonObject } from '../../base/json';

/** A setting's value at each level, unmerged. A repository or an agent can write the workspace's. */
export interface Levels {
  preset: unknown;
  user: unknown;
  workspace: unknown;
}

/** A declaration is the rule by which the levels become one value. */
export interface Declaration<T> {
  setBy: 'user' | 'guarded' | 'asked' | 'anyone';
  resolve(levels: Levels): T;
}

type Parse<T> = (value: unknown) => T;

/** For a setting that names a program or widens what agents may do. The workspace's value is ignored. */
function userOnly<T>(parse: Parse<T>): Declaration<T> {
  return { setBy: 'user', resolve: ({ preset, user }) => parse(user ?? preset) };
}

/** For a mere preference, where the workspace's value overrides the user's. */
function anyone<T>(parse: Parse<T>): Declaration<T> {
  return { setBy: 'anyone', resolve: ({ preset, user, workspace }) => parse(workspace ?? user ?? preset) };
}

/** A switch that a workspace can move to `safe`, but never away from it. */
function guardedSwitch(safe: boolean): Declaration<boolean> {
  return {
    setBy: 'guarded',
    resolve({ preset, user, workspace }) {
      const isUnsafe = (user ?? preset) === !safe && workspace !== safe;
      return isUnsafe ? !safe : safe;
    },
  };
}

/**
 * The user's list and the workspace's are not merged. The workspace's is a further selection of tools, so it can
 * only narrow the user's.
 */
const narrowingList: Declaration<{ user: string[]; workspace?: string[] }> = {
  setBy: 'guarded',
  resolve: ({ preset, user, workspace }) => ({
    user: names(user ?? preset),
    workspace: workspace == null ? undefined : names(workspace),
  }),
};

/** The user's command and the workspace's are not merged, since the user is asked before the workspace's is run. */
const askedCommand: Declaration<{ user: string; workspace?: string }> = {
  setBy: 'asked',
  resolve: ({ user, workspace }) => ({
    user: asString(user)?.trim() ?? '',
    workspace: asString(workspace)?.trim(),
  }),
};

/** The editor applies a trusted workspace's profiles to every terminal, over the user's. */
const terminalProfiles: Declaration<Record<'user' | 'workspace', JsonObject>> = {
  setBy: 'anyone',
  resolve: ({ user, workspace }) => ({ user: asObject(user), workspace: asObject(workspace) }),
};

/** A value that is not a string is turned into a name, so that it is reported as unknown rather than ignored. */
function names(value: unknown): string[] {
  return [value].flat().map((name) => (typeof name === 'string' ? name : JSON.stringify(name)));
}

const isTrue = (value: unknown): boolean => value === true;
const asIs = (value: unknown): unknown => value;
const texts = (value: unknown): string[] =>
  [value].flat().filter((one): one is string => typeof one === 'string' && one !== '');
/** A variable that is set to null is removed. */
const variables = (value: unknown): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(asObject(value)).map(([name, text]) => [name, asString(text)]));

/** Every setting that Termspan reads, with who may set it. */
export const declarations = {
  'termspan.toolsets': narrowingList,
  'termspan.includeTools': narrowingList,
  'termspan.excludeTools': narrowingList,
  'termspan.confirmExecute': guardedSwitch(true),
  'termspan.tmux.enabled': guardedSwitch(false),
  'termspan.recordTerminals': guardedSwitch(false),
  'termspan.checkpoints': guardedSwitch(false),
  'termspan.worktreeSetup': askedCommand,
  'termspan.claude.autoConnect': userOnly(Boolean),
  'termspan.opencode.autoConnect': userOnly(Boolean),
  'termspan.qwen.autoConnect': userOnly(Boolean),
  'termspan.allowTitleAndNotify': userOnly(isTrue),
  'termspan.tmux.path': userOnly((value) => texts(value)[0] ?? 'tmux'),
  'termspan.tmux.list': anyone((value) => (value === 'always' ? 'always' : 'whenRunning')),
  'termspan.agents': userOnly(asIs),
  'termspan.alertCommand': userOnly(texts),
  'termspan.alerts': anyone(texts),
  'termspan.desktopNotifications': anyone(Boolean),
  'termspan.backgroundOpens': anyone((value) => (value === 'wait' ? 'wait' : 'open')),

  // The settings of the editor and of other extensions.
  'comments.openView': anyone(asIs),
  'git.path': userOnly(texts),
  'terminal.integrated.commandsToSkipShell': anyone(texts),
  'terminal.integrated.env.linux': userOnly(variables),
  'terminal.integrated.env.osx': userOnly(variables),
  'terminal.integrated.env.windows': userOnly(variables),
  'terminal.integrated.defaultProfile.linux': anyone(asString),
  'terminal.integrated.defaultProfile.osx': anyone(asString),
  'terminal.integrated.defaultProfile.windows': anyone(asString),
  'terminal.integrated.profiles.linux': terminalProfiles,
  'terminal.integrated.profiles.osx': terminalProfiles,
  'terminal.integrated.profiles.windows': terminalProfiles,
  'terminal.integrated.tabs.allowAgentCliTitle': anyone(isTrue),
  'terminal.integrated.tabs.title': anyone(String),
  'task.autoDetect': anyone(asIs),
  'python.terminal.activateEnvironment': anyone(asIs),
  'python-envs.terminal.autoActivationType': anyone(asIs),
  'editor.fontFamily': { setBy: 'user', resolve: ({ preset }) => String(preset) },
} satisfies Record<string, Declaration<unknown>>;

export type SettingKey = keyof typeof declarations;
export type ValueOf<Key extends SettingKey> = ReturnType<(typeof declarations)[Key]['resolve']>;

export function isDeclared(key: string): key is SettingKey {
  return Object.hasOwn(declarations, key);
}
