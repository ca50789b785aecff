import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { codeOf } from '../base/errors';
import { isStringList, type JsonObject, parseObject } from '../base/json';
import { readTextSync } from '../system/files';
import { assertPrivate } from '../system/private-path';

/** What a listening process publishes about itself. */
export interface Endpoint {
  version: 1;
  pid: number;
  name: string;
  folders: string[];
  socket: string;
  token: string;
}

export function parseEndpoint({
  version,
  pid,
  name,
  folders,
  socket,
  token,
}: JsonObject): Endpoint | undefined {
  if (version !== 1 || typeof pid !== 'number' || !isStringList(folders)) return undefined;
  if (typeof name !== 'string' || typeof socket !== 'string' || typeof token !== 'string') return undefined;
  return { version, pid, name, folders, socket, token };
}

/** Reads synchronously, for a command that must start fast. A file that cannot be read counts as no endpoint. */
export function readEndpoint(file: string): Endpoint | undefined {
  try {
    return parseEndpoint(parseObject(readTextSync(file) ?? '') ?? {});
  } catch {
    return undefined;
  }
}

export const isWindowFile = (name: string): boolean => /^\d+\.json$/.test(name);

export function windowFile(folder: string, pid: number): string {
  return join(folder, `${pid}.json`);
}

/** The windows published in `folder`. Throws if the folder is not private. */
export function listWindows(folder: string): Endpoint[] {
  try {
    assertPrivate(folder);
    return readdirSync(folder)
      .filter(isWindowFile)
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
    // Any other failure, such as a full backlog, means that a process is listening.
    probe.on('error', (error) => resolve(codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ECONNREFUSED'));
  });
}
