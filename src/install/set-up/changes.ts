// Applies and undoes one change of Set Up: to an agent's file, by an agent's command, or to an editor setting.
import { access, chmod, constants, lstat, realpath, rm, stat } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import type { FileChange, JsonEdit, NewFile, TomlEdit } from '../../agents/adapter';
import { runAgentCommand } from '../../agents/own-commands';
import { messageOf } from '../../base/errors';
import { asObject } from '../../base/json';
import { readText, writeAtomically } from '../../system/files';
import { failureOf } from '../../system/run';
import { hasAddition, withAddition, withoutAddition } from './json';
import { sourceAt, valueAt, without, withValue } from './toml';

export interface SettingChange {
  kind: 'setting';
  key: string;
  value: string | boolean;
}

/** One of an agent's own commands, and the one that undoes it. */
export interface AgentCommand {
  kind: 'command';
  /** The agent's id. */
  agent: string;
  program: string;
  args: string[];
  undoArgs: string[];
}

export type Change = FileChange | SettingChange | AgentCommand;

/** A change, with what was there before it. */
export type Applied =
  | (TomlEdit & { previous: Record<string, string | undefined>; createdFile: boolean })
  | (JsonEdit & { existing: number; createdFile: boolean })
  | (SettingChange & { previous?: unknown })
  | NewFile
  | AgentCommand;

/** The settings that the user has made in the editor. */
export interface UserSettings {
  editor: string;
  get(key: string): unknown;
  set(key: string, value: unknown): Promise<void>;
}

/** Whether an agent's file has this change already. It rejects if the file cannot be read. */
export function isInPlace(change: FileChange): Promise<boolean> {
  return inFile(change.file, async (text) => {
    if (change.kind === 'file' || text === undefined) return text !== undefined;
    if (change.kind === 'json') return hasAddition(text, change);
    // A server of that name is the user's own set-up, whatever arguments they have given it.
    if (change.ownsTable) return valueAt(text, change.table) !== undefined;
    return keysInPlace(text, change).length === Object.keys(change.values).length;
  });
}

export async function apply(change: Change, settings: UserSettings): Promise<Applied> {
  switch (change.kind) {
    case 'toml':
      return inFile(change.file, (text) => applyEdit(change, text));
    case 'json':
      return inFile(change.file, async (original) => {
        const { text, existing } = withAddition(original ?? '', change);
        await save(change.file, text);
        return { ...change, existing, createdFile: original === undefined };
      });
    case 'file':
      await writeAtomically(change.file, change.content);
      return change;
    case 'command':
      await run(change.program, change.args);
      return change;
    case 'setting': {
      const previous = settings.get(change.key);
      await settings.set(change.key, change.value);
      return { ...change, previous };
    }
  }
}

/**
 * Gives `kept` for what the user has changed since, which is left alone. Without `settings`, so is every editor
 * setting.
 */
export async function undo(applied: Applied, settings?: UserSettings): Promise<'undone' | 'kept'> {
  switch (applied.kind) {
    case 'toml':
      return inFile(applied.file, async (text) => (text === undefined ? 'undone' : undoEdit(applied, text)));
    case 'json':
      return inFile(applied.file, async (text) =>
        text === undefined ? 'undone' : undoAddition(applied, text),
      );
    case 'file':
      if (((await readText(applied.file)) ?? applied.content) !== applied.content) return 'kept';
      await rm(applied.file, { force: true });
      return 'undone';
    case 'command':
      await run(applied.program, applied.undoArgs);
      return 'undone';
    case 'setting':
      if (settings?.get(applied.key) !== applied.value) return 'kept';
      await settings.set(applied.key, applied.previous);
      return 'undone';
  }
}

function keysInPlace(text: string, { table, values }: TomlEdit): string[] {
  return Object.keys(values).filter((key) => isDeepStrictEqual(valueAt(text, [...table, key]), values[key]));
}

async function applyEdit(edit: TomlEdit, original: string | undefined): Promise<Applied> {
  const previous: Record<string, string | undefined> = {};
  let text = original ?? '';
  for (const [key, value] of Object.entries(edit.values)) {
    previous[key] = sourceAt(text, [...edit.table, key]);
    // JSON's strings and lists of strings are TOML too.
    text = withValue(text, [...edit.table, key], JSON.stringify(value));
  }
  await save(edit.file, text);
  return { ...edit, previous, createdFile: original === undefined };
}

async function undoEdit(edit: Extract<Applied, TomlEdit>, current: string): Promise<'undone' | 'kept'> {
  const ours = keysInPlace(current, edit);
  const present = Object.keys(asObject(valueAt(current, edit.table)));
  const changed = present.filter((key) => !ours.includes(key) && (key in edit.values || edit.ownsTable));
  let text = current;
  if (edit.ownsTable) {
    // Codex 0.177 itself adds "tools" when the user approves a tool for good. That table means nothing without the
    // server, so it goes too.
    if (changed.some((key) => key !== 'tools')) return 'kept';
    text = without(text, edit.table);
  } else {
    for (const key of ours) {
      const previous = edit.previous[key];
      const path = [...edit.table, key];
      text = previous === undefined ? without(text, path) : withValue(text, path, previous);
    }
  }
  if (edit.createdFile && text.trim() === '') await rm(edit.file);
  else if (text !== current) await rewrite(edit.file, text);
  return edit.ownsTable || changed.length === 0 ? 'undone' : 'kept';
}

async function undoAddition(edit: Extract<Applied, JsonEdit>, current: string): Promise<'undone' | 'kept'> {
  const text = withoutAddition(current, edit, edit.existing);
  if (text === undefined) return 'kept';
  if (edit.createdFile && /^\s*\{\s*\}\s*$/.test(text)) await rm(edit.file);
  else if (text !== current) await rewrite(edit.file, text);
  return 'undone';
}

async function save(file: string, text: string): Promise<void> {
  // A link whose target is missing must not be replaced. Rewriting it fails, with an error that names the cause.
  if (await lstat(file).catch(() => undefined)) await rewrite(file, text);
  else await writeAtomically(file, text);
}

/** People keep these files as links into a repository of dotfiles, and sometimes read-only. */
async function rewrite(file: string, text: string): Promise<void> {
  const target = await realpath(file);
  await access(target, constants.W_OK);
  const { mode } = await stat(target);
  await writeAtomically(target, text);
  await chmod(target, mode);
}

/** Passes the file's text to `use`, and adds the file's name and the line to any error. */
async function inFile<T>(file: string, use: (text: string | undefined) => Promise<T>): Promise<T> {
  try {
    return await use(await readText(file));
  } catch (error) {
    const line = error instanceof Error && 'lineNumber' in error ? `, line ${String(error.lineNumber)}` : '';
    throw new Error(`${file}${line}: ${messageOf(error)}. It was left as it is; mend that, and try again.`, {
      cause: error,
    });
  }
}

async function run(program: string, args: string[]): Promise<void> {
  const failure = failureOf(await runAgentCommand({ program }, args));
  if (failure) throw new Error(`${program} failed: ${failure}`);
}
