import { messageOf } from '../base/errors';
import { daemonPlace } from '../client/daemon/link';
import { exitCodes } from '../base/failure';
import { Daemon } from '../client/daemon/daemon';

/** The daemon's process. Whoever started it is told once it listens, or why it does not. */
export async function run(): Promise<number> {
  const tell = (problem: string): Promise<unknown> =>
    new Promise((sent) => (process.connected ? process.send?.(problem, sent) : sent(undefined)));
  try {
    const daemon = new Daemon(daemonPlace());
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void daemon.stop());
    await daemon.start();
    await tell('');
    await daemon.stopped;
    return exitCodes.ok;
  } catch (error) {
    await tell(messageOf(error));
    throw error;
  }
}
