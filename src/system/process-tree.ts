import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { isWindows, windowsProgram } from './platform';

/** A child process, with all the processes that it starts. */
export interface ProcessTree {
  /** Ends the processes that are left. It may be called more than once. */
  end(): void;
  /** Resolves once there is nothing more to wait for after `end`. */
  ended: Promise<unknown>;
}

/**
 * A script that ends the process group `$0` once its own input closes, which happens even if this process is
 * killed. It sends SIGTERM, and SIGKILL two seconds later.
 */
const guardScript =
  'read _; kill -TERM "-$0" || exit; for n in 1 2 3 4 5 6 7 8 9 10; do sleep .2; kill -0 "-$0" || exit; done; kill -KILL "-$0"';

/** Except on Windows, `child` must have been started detached, so that it leads a process group. */
export function processTreeOf(child: ChildProcess): ProcessTree {
  if (isWindows) return { end: () => endOnWindows(child), ended: Promise.resolve() };
  const guard = spawn('/bin/sh', ['-c', guardScript, String(child.pid)], {
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  return { end: () => guard.stdin.end(), ended: once(guard, 'exit').catch(() => undefined) };
}

function endOnWindows(child: ChildProcess): void {
  // Once the child has exited, its pid may belong to another process.
  if (child.exitCode !== null || child.signalCode !== null) return;
  const args = ['/pid', String(child.pid), '/t', '/f'];
  spawn(windowsProgram('taskkill'), args, { windowsHide: true }).on('error', () => child.kill());
}
