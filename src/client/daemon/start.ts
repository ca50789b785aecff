import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { join, parse } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { tryLock } from '../../system/lock';
import type { Link } from '../../wire/handshake';
import { createRuntimeFolder } from '../../wire/runtime-folder';
import { exitCodes, Failure } from '../../base/failure';

/** Of many commands that find no daemon, one starts it and the others wait. */
export async function startDaemon(
  { folder, name }: { folder: string; name: string },
  reach: () => Promise<Link | undefined>,
  startMs = 30_000,
): Promise<Link> {
  createRuntimeFolder(folder);
  for (const end = Date.now() + startMs; Date.now() < end; await delay(25)) {
    const unlock = await tryLock(join(folder, `${name}.lock`));
    try {
      const link = (await reach()) ?? (unlock && (await launch(folder, startMs).then(reach)));
      if (link) return link;
    } finally {
      await unlock?.();
    }
  }
  throw new Failure(exitCodes.noConnection, `The daemon did not start in ${startMs / 1000} seconds.`);
}

function launch(folder: string, startMs: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [join(__dirname, 'termspan.js'), 'daemon/run'], {
      // It must hold no folder of the user's, nor a pipe that a shell waits on.
      cwd: parse(homedir()).root,
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1', TERMSPAN_RUNTIME_DIR: folder },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      detached: true,
      windowsHide: true,
    });
    const fail = (why: unknown): void =>
      reject(new Failure(exitCodes.noConnection, `The daemon could not start: ${String(why)}`));
    setTimeout(() => fail('it took too long.'), startMs);
    child.on('error', fail).on('exit', () => fail('it ended at once.'));
    child.on('message', (problem) => (problem ? fail(problem) : resolve()));
  });
}
