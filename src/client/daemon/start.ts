import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { join, parse } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { tryLock } from '../../system/lock';
import type { Link } from '../../wire/handshake';
import { createRuntimeFolder } from '../../wire/runtime-folder';
import { exitCodes, Failure } from '../../base/failure';

/** Starts the daemon and connects to it. If several commands find no daemon, one starts it and the others wait. */
export async function startDaemon(
  { folder, name }: { folder: string; name: string },
  dialDaemon: () => Promise<Link | undefined>,
  startMs = 30_000,
): Promise<Link> {
  createRuntimeFolder(folder);
  for (const end = Date.now() + startMs; Date.now() < end; await delay(25)) {
    const unlock = await tryLock(join(folder, `${name}.lock`));
    try {
      let link = await dialDaemon();
      if (!link && unlock) link = await launch(folder, startMs).then(dialDaemon);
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
      // The daemon must not keep a folder of the user's in use, nor hold open a pipe that a shell waits on.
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
    child.on('message', (problem) => {
      if (problem) fail(problem);
      else resolve();
    });
  });
}
