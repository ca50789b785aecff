// The helper process. Spawning costs in proportion to the parent's memory, so the editor spawns from here.
import type { Ran } from '../system/run';
import type { Order } from './helper-runner';
import { directRunner } from './runner';

const run = directRunner(process.env);
const running = new Map<number, AbortController>();

process.on('message', ({ id, job }: Order) => {
  if (!job) return running.get(id)?.abort();
  const controller = new AbortController();
  running.set(id, controller);
  const failed = (error: unknown): Ran => ({ status: null, stdout: '', stderr: String(error) });
  void run(job, controller.signal)
    .catch(failed)
    .then((ran) => {
      running.delete(id);
      if (process.connected) process.send?.({ id, ran });
    });
});

process.on('disconnect', () => {
  for (const controller of running.values()) controller.abort();
  process.exit();
});
