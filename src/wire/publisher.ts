import { existsSync, rmSync } from 'node:fs';
import { isWindows } from '../system/platform';
import { type Endpoint, writeEndpoint } from './endpoints';
import type { Listener } from './listener';
import { createRuntimeFolder } from './runtime-folder';

/** Whether a listener can still be reached. A cleaner may remove a socket's file; a named pipe has none. */
export function isReachable(listener: Listener, socket: string): boolean {
  return listener.isListening && (isWindows || existsSync(socket));
}

/** Puts a socket and the endpoint file that names it in place, or back in place. Live connections stay. */
export async function publish(
  listener: Listener,
  { folder, file }: { folder: string; file: string },
  endpoint: Endpoint,
): Promise<void> {
  createRuntimeFolder(folder);
  if (!isReachable(listener, endpoint.socket)) {
    // What lies there under our name was left by a process that is gone.
    if (!isWindows) rmSync(endpoint.socket, { force: true });
    await listener.listen(endpoint.socket);
  }
  writeEndpoint(file, endpoint);
}
