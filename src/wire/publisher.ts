import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { JsonFile } from '../system/json-file';
import { isWindows } from '../system/platform';
import { isRunning } from '../system/processes/running';
import { type Endpoint, isListening, isWindowFile, parseEndpoint, windowFile } from './endpoints';
import type { Listener } from './listener';
import { createRuntimeFolder } from './runtime-folder';
import { assertPrivate } from '../system/private-path';

export function endpointFile(path: string): JsonFile<Endpoint | undefined> {
  return new JsonFile(path, { version: 1, empty: undefined, parse: parseEndpoint });
}

/** Only one live process writes this path, so anything unreadable there is a leftover, and is replaced. */
export async function writeEndpoint(path: string, endpoint: Endpoint): Promise<void> {
  const file = endpointFile(path);
  const found = await file.read().catch(() => file.remove());
  // Taking the lock would wake a window's watcher of this file, which would publish again.
  if (!isDeepStrictEqual(found, endpoint)) await file.update(() => endpoint);
}

/**
 * Whether a listener can still be reached. A cleaner of /tmp may remove a socket's file; a named pipe has no
 * file.
 */
export function isReachable(listener: Listener, socket: string): boolean {
  return listener.isListening && (isWindows || existsSync(socket));
}

/**
 * Creates a socket and the endpoint file that names it, or restores them if they were removed. Live connections
 * stay.
 */
export async function publish(
  listener: Listener,
  { folder, file }: { folder: string; file: string },
  endpoint: Endpoint,
): Promise<void> {
  createRuntimeFolder(folder);
  if (!isReachable(listener, endpoint.socket)) {
    // Any file at this path was left by a process that is gone.
    if (!isWindows) await rm(endpoint.socket, { force: true });
    await listener.listen(endpoint.socket);
  }
  await writeEndpoint(file, endpoint);
}

/**
 * Like `listWindows`, but asynchronous, so that it does not block the editor. Rejects if the folder is not
 * private.
 */
export async function publishedWindows(folder: string): Promise<Endpoint[]> {
  assertPrivate(folder);
  const names = (await readdir(folder)).filter(isWindowFile);
  const found = await Promise.all(names.map((name) => endpointIn(join(folder, name))));
  return found.filter((endpoint) => endpoint !== undefined);
}

/** Whether a window has published itself with this pid. */
export async function isPublished(folder: string, pid: number): Promise<boolean> {
  return (await endpointIn(windowFile(folder, pid)))?.pid === pid;
}

function endpointIn(path: string): Promise<Endpoint | undefined> {
  return endpointFile(path)
    .read()
    .catch(() => undefined);
}

/**
 * Removes the files that crashed windows left. A window counts as crashed only if its process is gone and
 * nothing listens.
 */
export async function sweepWindows(folder: string): Promise<void> {
  for (const found of await publishedWindows(folder)) {
    if (isRunning(found.pid) || (await isListening(found.socket))) continue;
    await endpointFile(windowFile(folder, found.pid)).remove();
    await rm(join(folder, `${found.pid}.sock`), { force: true });
  }
}
