import { failureOf, runProgram } from '../system/run';
import type { Alert } from './alerts';
import type { AgentRecord } from './record';

export interface AlertCommandParts {
  /** The program and its arguments, or nothing. */
  command(): string[];
  /** Called after each run, with the problem if there was one. */
  report(problem?: string): void;
}

const timeoutMs = 30_000;
const maxWaiting = 20;

/** Runs termspan.alertCommand for each alert, one at a time. An agent's text reaches it only as JSON on stdin. */
export class AlertCommand {
  private queue = Promise.resolve();
  private waiting = 0;

  constructor(private readonly parts: AlertCommandParts) {}

  /** It never rejects. */
  run(alert: Alert, about: { record?: AgentRecord; window: string; isAway: boolean }): Promise<void> {
    const [program, ...args] = this.parts.command();
    if (!program || this.waiting >= maxWaiting) return this.queue;
    const event = {
      version: 1,
      event: alert.event,
      title: alert.heading,
      message: alert.message,
      level: alert.level,
      agent: about.record?.name ?? null,
      cwd: about.record?.cwd ?? null,
      window: about.window,
      away: about.isAway,
    };
    this.waiting++;
    this.queue = this.queue.then(async () => {
      const job = { program, args, input: `${JSON.stringify(event)}\n`, timeoutMs, maxMiB: 1 };
      // Node throws for an argument that holds a NUL.
      const failure = await runProgram(job).then(failureOf, String);
      this.waiting--;
      this.parts.report(
        failure && `The program of termspan.alertCommand failed: ${failure}. Correct that setting.`,
      );
    });
    return this.queue;
  }
}
