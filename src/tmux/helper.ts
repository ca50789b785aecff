// The helper process. The time that Node takes to spawn a program grows with the parent's memory, so the
// large extension host has this small process start tmux for it.
import type { ProgramResult } from '../system/run';
import type { HelperRequest } from './helper-runner';
import { directRunner } from './runner';

const run = directRunner(process.env);
const running = new Map<number, AbortController>();

process.on('message', ({ id, job }: HelperRequest) => {
  if (!job) {
    running.get(id)?.abort();
    return;
  }
  const controller = new AbortController();
  running.set(id, controller);
  const failed = (error: unknown): ProgramResult => ({ status: null, stdout: '', stderr: String(error) });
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
