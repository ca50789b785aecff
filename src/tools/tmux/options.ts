import * as z from 'zod';
import { unexpanded } from '../../tmux/escapes';
import { flagsFor, flagsForOption, scopeFits, scopeOf } from '../../tmux/options';
import { findSession, namesSession, type Target } from '../../tmux/targets';
import type { Tmux } from '../../tmux/tmux';
import type { Fields } from '../tool';
import { name, sessionTarget } from './arguments';
import { defineTmuxTool } from './define';
import * as results from './results';
import { variableName } from './spawning';

const place = {
  scope: z.enum(['server', 'session', 'window', 'pane']).optional().describe('Where it is set'),
  target: z.string().min(1).optional().describe('Session name, window id or pane id; needs scope'),
  global_: z.boolean().default(false).describe('The global value'),
};

const option = name.describe('Such as history-limit or @mine');

/**
 * Converts a built-in option's value to a boolean or a number, as libtmux-mcp 0.1.0a20 does. A user option
 * stays text, as it was typed.
 */
function optionValue(option: string, text: string): string | number | boolean {
  if (option.startsWith('@')) return text;
  if (text === 'on' || text === 'off') return text === 'on';
  return /^(0|[1-9]\d{0,14})$/.test(text) ? Number(text) : text;
}

export const showOption = defineTmuxTool({
  name: 'show_option',
  toolset: 'inspect',
  description: "tmux: get an option's value; null if it is not set at that place.",
  input: { option, ...place },
  output: { option: z.string(), value: z.union([z.string(), z.number(), z.boolean(), z.null()]) },
  async run(args, { tmux }) {
    const flags = await flagsForOption(tmux, args.option, args, 'read');
    const exists = flags.includes('-t') ? [['has-session', ...flags.slice(-2)]] : [];
    const output = await tmux.run(...exists, [
      'show-options',
      '-qv',
      ...flags,
      '--',
      unexpanded(args.option),
    ]);
    return {
      option: args.option,
      value: output === '' ? null : optionValue(args.option, output.slice(0, -1)),
    };
  },
});

export const setOption = defineTmuxTool({
  name: 'set_option',
  toolset: 'execute',
  description: 'tmux: set an option. Some options hold commands that tmux then runs.',
  input: { option, value: z.string().describe('Stored as typed'), ...place },
  output: results.texts('option', 'value', 'status'),
  async run(args, { tmux }) {
    const flags = await flagsForOption(tmux, args.option, args, 'change');
    await tmux.run(['set-option', ...flags, '--', unexpanded(args.option), args.value]);
    const hasTarget = args.target !== undefined && !args.global_ && !args.option.startsWith('@');
    const own = hasTarget ? await scopeOf(tmux, args.option) : args.scope;
    const fits = scopeFits(own, args.scope);
    const note = `${args.option} belongs to the ${own}, so it was set there, and not for the ${args.scope}.`;
    return { option: args.option, value: args.value, status: 'set', ...(!fits && { note }) };
  },
});

function hookEntries(output: string): Fields[] {
  return [...output.matchAll(/^([\w@-]+)(?:\[(\d+)\])? (.+)$/gm)].map(([, hook_name, index, command]) => ({
    hook_name,
    index: index === undefined ? null : Number(index),
    command,
  }));
}

export const showHooks = defineTmuxTool({
  name: 'show_hooks',
  toolset: 'inspect',
  description: 'tmux: list the hooks that are set.',
  input: place,
  output: results.hooks,
  async run(args, { tmux }) {
    const flags = await flagsFor(tmux, args, 'read');
    // A server has no hooks of its own, only the global ones.
    const tables = flags[0] === '-s' ? [['-g'], ['-g', '-w']] : [flags];
    const entries = hookEntries(await tmux.run(...tables.map((table) => ['show-hooks', ...table])));
    return { entries: entries.sort((a, b) => String(a.hook_name).localeCompare(String(b.hook_name))) };
  },
});

export const showHook = defineTmuxTool({
  name: 'show_hook',
  toolset: 'inspect',
  description: "tmux: get one hook's commands.",
  input: { hook_name: name.describe('Such as pane-exited'), ...place },
  output: results.hooks,
  async run({ hook_name: hook, ...args }, { tmux }) {
    const global_ = args.global_ || (args.scope ?? 'server') === 'server';
    const flags = await flagsForOption(tmux, hook, { ...args, global_ }, 'read');
    return { entries: hookEntries(await tmux.run(['show-options', ...flags, '--', unexpanded(hook)])) };
  },
});

async function environmentFlags(tmux: Tmux, target: Target): Promise<string[]> {
  return namesSession(target) ? ['-t', await findSession(tmux, target, 'read')] : ['-g'];
}

export const showEnvironment = defineTmuxTool({
  name: 'show_environment',
  toolset: 'inspect',
  description: "tmux: get a session's environment, or the global one. It may hold secrets.",
  input: sessionTarget,
  output: { variables: z.record(z.string(), z.union([z.string(), z.boolean()])) },
  async run(args, { tmux }) {
    // Only the shell syntax of -s shows where a value of several lines ends.
    const output = await tmux.run(['show-environment', '-s', ...(await environmentFlags(tmux, args))]);
    const entries = [...output.matchAll(/^(?:unset (.+);|([^=\n]+)="((?:[^"\\]|\\[^])*)"; export .+;)$/gm)];
    const variables = entries.map(([, removed, key = '', value = '']): [string, string | boolean] =>
      removed === undefined ? [key, value.replace(/\\([$`"\\])/g, '$1')] : [`-${removed}`, true],
    );
    return { variables: Object.fromEntries(variables) };
  },
});

export const setEnvironment = defineTmuxTool({
  name: 'set_environment',
  toolset: 'execute',
  description:
    "tmux: set a variable for all later panes of a session, or globally. The user's own panes get it too.",
  input: {
    name: variableName.describe('Its name'),
    value: z.string().describe('Stored as typed'),
    ...sessionTarget,
  },
  output: results.texts('name', 'value', 'status'),
  async run(args, { tmux }) {
    await tmux.run(['set-environment', ...(await environmentFlags(tmux, args)), '--', args.name, args.value]);
    return { name: args.name, value: args.value, status: 'set' };
  },
});
