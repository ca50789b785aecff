import { readdirSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { codeOf } from '../base/errors';
import { isStringList, parseObject } from '../base/json';
import { readIfThere, writeAtomically } from '../system/files';
import { isRunning } from '../system/processes/running';
import { assertPrivate } from './runtime-folder';

/** What a listening process publishes about itself. */
export interface Endpoint {
  version: 1;
  pid: number;
  name: string;
  folders: string[];
  socket: string;
  token: string;
}

export function writeEndpoint(file: string, endpoint: Endpoint): void {
  writeAtomically(file, JSON.stringify(endpoint));
}

export function readEndpoint(file: string): Endpoint | undefined {
  const { version, pid, name, folders, socket, token } = parseObject(readIfThere(file) ?? '') ?? {};
  if (version !== 1 || typeof pid !== 'number' || !isStringList(folders)) return undefined;
  if (typeof name !== 'string' || typeof socket !== 'string' || typeof token !== 'string') return undefined;
  return { version, pid, name, folders, socket, token };
}

export function windowFile(folder: string, pid: number): string {
  return join(folder, `${pid}.json`);
}

/** The windows published in `folder`. Throws if the folder is not private. */
export function listWindows(folder: string): Endpoint[] {
  try {
    assertPrivate(folder);
    return readdirSync(folder)
      .filter((name) => /^\d+\.json$/.test(name))
      .flatMap((name) => readEndpoint(join(folder, name)) ?? []);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

export function isListening(socket: string): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = connect(socket, () => {
      probe.destroy();
      resolve(true);
    });
    // Any other failure, such as a full backlog, comes from something that is alive.
    probe.on('error', (error) => resolve(codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ECONNREFUSED'));
  });
}

/** Removes what crashed windows left: only where the process is gone and nothing listens. */
export async function sweepWindows(folder: string): Promise<void> {
  for (const { pid, socket } of listWindows(folder)) {
    if (isRunning(pid) || (await isListening(socket))) continue;
    rmSync(windowFile(folder, pid), { force: true });
    rmSync(join(folder, `${pid}.sock`), { force: true });
  }
}
