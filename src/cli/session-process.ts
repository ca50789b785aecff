import { exitCodes, usage } from '../base/failure';
import type { ToSession } from '../client/isolation/messages';
import { SessionWorker } from '../client/isolation/worker';

/** A session's own process, which `SessionProcess` starts. It ends when it is closed or its parent has gone. */
export async function run(): Promise<number> {
  if (!process.connected) throw usage('Only Termspan itself runs "daemon/session".');
  const worker = new SessionWorker((message) => new Promise((sent) => process.send?.(message, sent)));
  // On Windows, Ctrl-C reaches every process of the console. The parent decides what it means.
  process.on('SIGINT', () => undefined);
  await new Promise<void>((close) => {
    process.on('disconnect', close).on('SIGTERM', close);
    process.on('message', (message: ToSession) => {
      worker.receive(message);
      if (message.type === 'close') close();
    });
  });
  await worker.close();
  return exitCodes.ok;
}
