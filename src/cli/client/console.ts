import type { JsonObject } from '../../base/json';
import { printable, spelledOut } from '../../base/text';
import type { FormAnswer } from '../../wire/forms';
import { exitCodes, type ServerError } from '../../base/failure';
import { SerialQueue } from '../../base/serial-queue';
import { describeEvent, describeResult, type Style } from './rendering';
import type { Channel, Progress } from '../../client/requests';

/** How long a cancelled request gets to finish before the command exits anyway. */
const cancelMs = 3_000;

/** The user's end of a request: stdout for results, and stderr for everything else. */
export class Console implements Channel {
  private readonly interrupt = new AbortController();
  readonly signal = this.interrupt.signal;
  /** A server's question was declined without being asked. */
  declined = false;
  private progressing = false;
  /** The last question in the queue. Questions are asked one at a time. */
  private readonly questions = new SerialQueue();

  constructor(private readonly json: boolean) {}

  listenForInterrupt(): void {
    for (const name of ['SIGINT', 'SIGTERM']) {
      process.once(name, () => {
        this.interrupt.abort();
        setTimeout(() => process.exit(exitCodes.interrupted), cancelMs);
      });
    }
  }

  /** `saved` are the blocks of content that have been saved to a file. The text format leaves them out. */
  print(method: string, result: JsonObject, saved?: Set<JsonObject>): void {
    this.write(this.json ? jsonOf(result, 2) : describeResult(method, result, { ...style(), saved }));
  }

  /** Prints a failure that the server's own error caused. The error's code and data may say what to do. */
  printError(message: string, error: ServerError): void {
    const data = error.data === undefined ? '' : `\ndata: ${jsonOf(error.data, 2)}`;
    this.warn(`${message}\ncode: ${error.code}${data}`);
    if (this.json) this.write(jsonOf({ error }, 2));
  }

  emit(event: JsonObject): void {
    this.write(this.json ? jsonOf(event) : describeEvent(event, style()));
  }

  warn(text: string): void {
    this.clearProgress();
    process.stderr.write(`termspan: ${printable(text)}\n`);
  }

  progress({ progress, total, message = '' }: Progress): void {
    if (!process.stderr.isTTY) return;
    const amount = total ? `${Math.round((100 * progress) / total)}%` : progress;
    const line = printable(`${amount} ${message}`).replace(/\s/g, ' ');
    process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
    this.progressing = true;
  }

  ask(server: string, question: JsonObject): Promise<FormAnswer> {
    return this.questions.run(async () => {
      this.clearProgress();
      const given = await (await import('./questions')).ask(server, question, this.signal);
      if (given) return given;
      this.declined = true;
      this.warn(
        `The server "${server}" asked a question, which was declined: there is no terminal or editor window to ask it in.`,
      );
      return { action: 'decline' as const };
    });
  }

  authorize(url: string): void {
    this.warn(`Log in at ${url}`);
    void import('./questions').then(({ openBrowser }) => openBrowser(url));
  }

  private write(text: string): void {
    this.clearProgress();
    if (text) process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
  }

  private clearProgress(): void {
    if (this.progressing) process.stderr.write('\r\x1b[K');
    this.progressing = false;
  }
}

/** JSON.stringify leaves some control characters as they are, so those are escaped too. */
function jsonOf(value: unknown, indent?: number): string {
  return spelledOut(JSON.stringify(value, null, indent));
}

function style(): Style {
  return { rich: process.stdout.isTTY && process.env.TERM !== 'dumb' && !process.env.NO_COLOR };
}
