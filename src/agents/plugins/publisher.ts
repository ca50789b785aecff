// Runs inside the agent's process, as part of a plugin. Nothing here may throw into the agent or hold it up.
import { rmSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { asString, isStringList, parseObject } from '../../base/json';
import { headAndTail } from '../../base/text';
import { whileBusy } from '../../system/files';
import { isRunning } from '../../system/processes/running';
import type { Command } from '../../system/run';
import { type Facts, maxAnswerBytes } from '../report';

/** The newest report of each kind is enough to rebuild the state. */
export type Slot = 'conversation' | 'prompt' | 'turn' | 'name' | 'context';

export type Publish = (slot: Slot, facts: Facts) => void;

const shared = Symbol.for('termspan.statusPublisher');

/**
 * The one publisher of this process. It is kept on globalThis, because Pi 1.10 loads its extensions afresh for each
 * conversation and OpenCode 1.19 may load ours twice, while a process has only one status file.
 */
export function statusPublisher(pluginFolder: string): Publish {
  const registry = globalThis as { [shared]?: Publish };
  registry[shared] ??= newPublisher(pluginFolder);
  return registry[shared];
}

/** Keeps the agent's state in status/PID.json in the plugin's folder, where a window can read it at any time. */
export function newPublisher(pluginFolder: string): Publish {
  const folder = join(pluginFolder, 'status');
  const path = join(folder, `${process.pid}.json`);
  const slots = new Map<Slot, Facts & { at: number }>();
  let isQueued = false;
  let writing = removeOrphans(folder).catch(() => undefined);
  const write = async (): Promise<void> => {
    isQueued = false;
    // Without `recursive`, this fails once Termspan has been uninstalled, and so does not bring Termspan's folder back.
    await mkdir(folder, { mode: 0o700 }).catch(() => undefined);
    await writeFile(`${path}.tmp`, JSON.stringify({ version: 1, reports: [...slots.values()] }), {
      mode: 0o600,
    });
    await whileBusy(() => rename(`${path}.tmp`, path));
  };
  process.once('exit', () => removeQuietly(path));
  return (slot, facts) => {
    if (slot === 'conversation') slots.clear();
    const { text, prompt } = facts;
    slots.set(slot, {
      ...facts,
      text: text && headAndTail(text, maxAnswerBytes),
      prompt: prompt && headAndTail(prompt, maxAnswerBytes),
      at: Date.now(),
    });
    if (!isQueued) writing = writing.then(write).catch(() => undefined);
    isQueued = true;
  };
}

/** The command that starts Termspan's MCP server, from server.json in the plugin's folder. */
export async function serverCommand(pluginFolder: string): Promise<Command | undefined> {
  const server = parseObject(await readFile(join(pluginFolder, 'server.json'), 'utf8').catch(() => ''));
  const command = asString(server?.command);
  return command && isStringList(server?.args) ? { command, args: server.args } : undefined;
}

async function removeOrphans(folder: string): Promise<void> {
  for (const name of await readdir(folder)) if (!isRunning(parseInt(name))) await rm(join(folder, name));
}

function removeQuietly(path: string): void {
  try {
    rmSync(path);
  } catch {
    // The next agent to start removes it.
  }
}
