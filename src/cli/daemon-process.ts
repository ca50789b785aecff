import { messageOf } from '../base/errors';
import { daemonPlace } from '../client/daemon/link';
import { exitCodes } from '../base/failure';
import { Daemon } from '../client/daemon/daemon';

/**
 * Runs the daemon. The process that started it gets an empty message once it listens, or else the reason why
 * not.
 */
export async function run(): Promise<number> {
  const tell = (problem: string): Promise<unknown> =>
    new Promise((sent) => {
      if (process.connected) process.send?.(problem, sent);
      else sent(undefined);
    });
  try {
    const daemon = new Daemon(daemonPlace());
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
      process.on(signal, () => {
        void daemon.stop();
      });
    await daemon.start();
    await tell('');
    await daemon.stopped;
    return exitCodes.ok;
  } catch (error) {
    await tell(messageOf(error));
    throw error;
  }
}
