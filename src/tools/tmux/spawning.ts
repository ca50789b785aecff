import { access, constants, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as z from 'zod';
import { expandHome } from '../../system/paths';
import { unexpanded } from '../../tmux/escapes';
import type { Caller } from '../ports/caller';
import type { Input } from '../tool';
import { optionalText } from './arguments';

export const variableName = z
  .string()
  .refine((name) => /^[^=\s\0]{1,256}$/.test(name), 'must be a name with no "=" or space');

/** The arguments of every tool that starts a process in a pane. */
export const spawning = {
  start_directory: optionalText('An existing folder'),
  environment: z.record(variableName, z.string()).optional().describe('Variables for it'),
  suppress_persistent_history: z.boolean().default(false).describe('Ask its shell to save no history'),
};

export const shell = optionalText('A command to run instead of the shell');

const noHistory = { HISTFILE: '', fish_history: '', fish_private_mode: '1' };

export function absolute(path: string, caller: Caller): string {
  return resolve(caller.cwd ?? homedir(), expandHome(path));
}

/**
 * The flags that give a new pane its folder and environment. `fallback` is the folder to use if the call
 * names none. Without either, tmux decides.
 */
export async function spawnFlags(
  args: Input<typeof spawning>,
  caller: Caller,
  fallback?: string,
): Promise<string[]> {
  const folder = args.start_directory === undefined ? undefined : absolute(args.start_directory, caller);
  // Given a folder that it cannot enter, tmux starts somewhere else and reports success.
  if (folder !== undefined && !(await canEnter(folder))) {
    throw new Error(`start_directory ${folder} is not a folder that can be entered. Create it first.`);
  }
  const variables: Record<string, string> = { ...args.environment };
  if (args.suppress_persistent_history) {
    const clash = Object.entries(noHistory).find(([name, value]) => (variables[name] ?? value) !== value);
    if (clash)
      throw new Error(
        `environment sets ${clash[0]}, which suppress_persistent_history sets too. Drop one of them.`,
      );
    const rules = (variables.HISTCONTROL ?? '').split(':').filter(Boolean);
    if (!rules.includes('ignorespace') && !rules.includes('ignoreboth')) rules.push('ignorespace');
    Object.assign(variables, noHistory, { HISTCONTROL: rules.join(':') });
  }
  const start = folder ?? fallback;
  return [
    ...(start ? ['-c', unexpanded(start)] : []),
    ...Object.entries(variables).flatMap(([name, value]) => ['-e', `${name}=${value}`]),
  ];
}

async function canEnter(folder: string): Promise<boolean> {
  try {
    await access(folder, constants.X_OK);
    return (await stat(folder)).isDirectory();
  } catch {
    return false;
  }
}

/** A flag and its value, or nothing if there is no value. */
export function flag(name: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [name, String(value)];
}
