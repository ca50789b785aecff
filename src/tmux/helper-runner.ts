import { type ChildProcess, spawn } from 'node:child_process';
import type { ProgramResult } from '../system/run';
import type { Runner, TmuxJob } from './runner';

/** A message to the helper process. Without `job`, it cancels the running job that has this id. */
export interface HelperRequest {
  id: number;
  job?: TmuxJob;
}

const idleMs = 60_000;
const died =
  "Termspan's helper process ended during the call, so its outcome is unknown. Check before you try again";

/** Runs jobs in the helper process (helper.ts), which starts on first use and ends after an idle minute. */
export class HelperRunner {
  private child?: ChildProcess;
  private lastId = 0;
  private readonly waiting = new Map<number, (ran: ProgramResult) => void>();
  private idle?: NodeJS.Timeout;

  constructor(
    private readonly script: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  readonly run: Runner = (job, signal) =>
    new Promise((resolve) => {
      signal?.throwIfAborted();
      this.child ??= this.start();
      const { child } = this;
      const id = ++this.lastId;
      const send = (request: HelperRequest): void => {
        child.send(request, () => undefined);
      };
      const cancel = (): void => send({ id });
      this.waiting.set(id, (ran) => {
        this.waiting.delete(id);
        signal?.removeEventListener('abort', cancel);
        this.idle?.refresh();
        resolve(ran);
      });
      signal?.addEventListener('abort', cancel);
      send({ id, job });
    });

  dispose(): void {
    const { child } = this;
    this.child = undefined;
    clearTimeout(this.idle);
    if (child?.connected) child.disconnect();
    for (const settle of this.waiting.values()) settle({ status: null, stdout: '', stderr: died });
  }

  private start(): ChildProcess {
    const child = spawn(process.execPath, [this.script], {
      env: { ...this.env, ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      detached: true,
    });
    const ended = (): void => {
      if (this.child !== child) return;
      // A helper that was killed could not end its jobs. They are in its process group.
      if (child.pid && this.waiting.size > 0) endGroup(child.pid);
      this.dispose();
    };
    child.on('message', ({ id, ran }: { id: number; ran: ProgramResult }) => this.waiting.get(id)?.(ran));
    this.idle = setTimeout(() => {
      if (this.waiting.size === 0) this.dispose();
    }, idleMs).unref();
    return child.on('exit', ended).on('error', ended);
  }
}

function endGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // The process group is already empty.
  }
}
