import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterTest } from './scratch';

export const unrulyServer = [process.execPath, join(__dirname, 'unruly-server.cjs')];

/** Starts the unruly server over HTTP, and gives its origin. */
export async function unrulyOrigin(env) {
  const server = spawn(unrulyServer[0], [unrulyServer[1], 'http'], {
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  afterTest(() => server.kill());
  return String((await once(server.stdout, 'data'))[0]).trim();
}

/** Streamable HTTP answers with JSON, with events, or with events in 2026-07-28. `sse` is the older transport. */
export const transports = ['stdio', 'json', 'events', 'modern', 'sse'];

/** What names the unruly server to a command, over this transport. */
export async function unrulyOver(transport, env) {
  return transport === 'stdio' ? ['--', ...unrulyServer] : [`${await unrulyOrigin(env)}/${transport}`];
}
