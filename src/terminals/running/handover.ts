// What one extension host leaves in the folder of runs, so that the next can go on after a reload.
import { mkdirSync, writeFileSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { asNumber, asObject, asString, isStringList, type JsonObject } from '../../base/json';
import { JsonFile } from '../../system/json-file';
import { isRunning } from '../../system/processes/running';
import { isSameProcess, type ProcessRef } from '../../system/processes/table';
import { shellOf } from '../../system/shells';
import { parseExports } from '../script/exports';
import { isScriptShell, type Route, type ScriptShell } from '../script/job';
import { removedSuffix, RunFolder } from '../script/run-folder';
import type { Owned, Owner, OwnerRecord } from './owners';

const version = 1;

/** The folder that an agent's last command in a terminal ended in, and the one that the shell itself was in. */
export interface HeldFolder {
  owner: string;
  cwd: string;
  shellCwd?: string;
}

/** A running command. It is stored when the command starts, so that it outlasts a crash too. */
export interface StoredRun {
  terminal: ProcessRef;
  shell: ScriptShell;
  shellPid: number;
  route: Route;
  command: string;
  owner: Owner;
}

/** What is known of a terminal. It is stored when the window reloads or closes. */
export interface StoredTerminal {
  terminal: ProcessRef;
  owner?: OwnerRecord;
  owned?: Owned;
  held?: HeldFolder;
  /** A message for the agent there was still queued. */
  lostMessage?: boolean;
  /** The last command, if an agent ran it. */
  last?: {
    command: string;
    output: string;
    isCut: boolean;
    running: boolean;
    exitCode?: number;
    notes: string[];
  };
}

export function storeRun(folder: RunFolder, run: StoredRun): void {
  writeFileSync(folder.pathOf('run.json'), JSON.stringify({ version, ...run }));
}

export function storeTerminal(runs: string, stored: StoredTerminal): void {
  mkdirSync(runs, { recursive: true, mode: 0o700 });
  const path = join(runs, `${process.pid}-${stored.terminal.pid}.json`);
  writeFileSync(path, JSON.stringify({ version, ...stored }), { mode: 0o600 });
}

/** Takes what was left for a terminal. The run's folder stays until the run ends. */
export async function takeOver(
  runs: string,
  terminal: ProcessRef,
): Promise<{ kept?: StoredTerminal; run?: StoredRun & { folder: RunFolder } }> {
  const found: Awaited<ReturnType<typeof takeOver>> = {};
  for (const { path, isFolder, data } of await entriesIn(runs)) {
    if (!data || path.endsWith(removedSuffix) || !isSameProcess(processIn(data.terminal), terminal)) continue;
    const run = isFolder ? parseRun(data, terminal) : undefined;
    if (run) found.run = { ...run, folder: new RunFolder(path, run.shell) };
    if (isFolder) continue;
    found.kept = parseTerminal(data, terminal);
    await rm(path, { force: true });
  }
  return found;
}

/**
 * Removes each entry that no process can use any more: the process that made it has ended, and so has its
 * terminal, if it names one. This also finishes any removal that failed earlier.
 */
export async function sweepRuns(runs: string): Promise<void> {
  for (const { path, maker, isFolder, data } of await entriesIn(runs)) {
    const terminal = processIn(data?.terminal);
    const isInUse = isRunning(maker) || (terminal && isRunning(terminal.pid));
    if (isInUse && !path.endsWith(removedSuffix)) continue;
    await (isFolder ? new RunFolder(path, 'sh').remove() : rm(path, { force: true }));
  }
}

async function entriesIn(
  runs: string,
): Promise<{ path: string; maker: number; isFolder: boolean; data?: JsonObject }[]> {
  const names = (await readdir(runs).catch(() => [])).filter((name) => /^\d+-/.test(name));
  return Promise.all(
    names.map(async (name) => {
      const path = join(runs, name);
      const isFolder = !name.endsWith('.json');
      const format = { version, empty: undefined, parse: (data: JsonObject) => data };
      const file = new JsonFile<JsonObject | undefined>(isFolder ? join(path, 'run.json') : path, format);
      return { path, maker: parseInt(name), isFolder, data: await file.read().catch(() => undefined) };
    }),
  );
}

function processIn(value: unknown): ProcessRef | undefined {
  const { pid, start } = asObject(value);
  return typeof pid === 'number' && typeof start === 'string' ? { pid, start } : undefined;
}

function ownerIn(value: unknown): Owner | undefined {
  const { id, process } = asObject(value);
  return typeof id === 'string' ? { id, process: processIn(process) } : undefined;
}

function parseRun(data: JsonObject, terminal: ProcessRef): StoredRun | undefined {
  const shell = shellOf(String(data.shell));
  const owner = ownerIn(data.owner);
  if (!isScriptShell(shell) || !owner) return undefined;
  const route = data.route === 'pipe' ? 'pipe' : 'stream';
  return {
    terminal,
    shell,
    shellPid: asNumber(data.shellPid) ?? terminal.pid,
    route,
    command: String(data.command),
    owner,
  };
}

function parseTerminal(data: JsonObject, terminal: ProcessRef): StoredTerminal {
  const owner = ownerIn(data.owner);
  const held = asObject(data.held);
  const last = asObject(data.last);
  return {
    terminal,
    owner: owner && { ...owner, exports: parseExports(asObject(data.owner).exports) },
    owned: data.owned ? parseOwned(asObject(data.owned)) : undefined,
    held: data.held
      ? { owner: String(held.owner), cwd: String(held.cwd), shellCwd: asString(held.shellCwd) }
      : undefined,
    lostMessage: data.lostMessage === true,
    last: data.last
      ? {
          command: String(last.command),
          output: String(last.output),
          isCut: last.isCut === true,
          running: last.running === true,
          exitCode: asNumber(last.exitCode),
          notes: isStringList(last.notes) ? last.notes : [],
        }
      : undefined,
  };
}

function parseOwned({ owner, direct, isUsed, background }: JsonObject): Owned {
  const { note, interpreter } = asObject(direct);
  const { words, ending } = asObject(interpreter);
  return {
    owner: String(owner),
    isUsed: isUsed === true,
    background: [background].flat().flatMap((pid) => asNumber(pid) ?? []),
    direct: direct
      ? {
          note: asString(note),
          interpreter: isStringList(words) ? { words, ending: asString(ending) } : undefined,
        }
      : undefined,
  };
}
