import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ReadStream } from 'node:tty';
import { exitCodes, Failure } from '../../base/failure';
import { printable } from '../../base/text';
import type { Input } from '../../client/catalog/variables';

/** The user's terminal, for questions. */
export class Keyboard {
  /** A process can have a controlling terminal that is not its to use, as under an agent. */
  static open({ isSecret = false } = {}): Keyboard | undefined {
    if (!process.stderr.isTTY) return undefined;
    try {
      return new Keyboard(
        process.stdin.isTTY ? process.stdin : new ReadStream(openSync('/dev/tty', 'r')),
        isSecret,
      );
    } catch {
      return undefined;
    }
  }

  private readonly reader: ReturnType<typeof createInterface>;
  private readonly lines: AsyncIterator<string, unknown>;

  private constructor(
    input: NodeJS.ReadableStream,
    private readonly isSecret: boolean,
  ) {
    // Mostly the tty edits the line, and Ctrl-C stays a signal. For a secret readline does, with nowhere to echo.
    this.reader = createInterface({ input, terminal: isSecret });
    this.lines = this.reader[Symbol.asyncIterator]();
  }

  /** Nothing if the user ends the input. */
  async prompt(text: string): Promise<string | undefined> {
    process.stderr.write(printable(text));
    const next = await this.lines.next();
    if (this.isSecret) process.stderr.write('\n');
    return next.done ? undefined : next.value;
  }

  close(): void {
    this.reader.close();
  }
}

/** Asks for one of a catalog's inputs. Nothing if there is no terminal. */
export async function askInput({ label, preset, choices, isSecret }: Input): Promise<string | undefined> {
  const keyboard = Keyboard.open({ isSecret });
  if (!keyboard) return undefined;
  const hints = [choices && `(${choices.join(', ')})`, preset && `[${isSecret ? '***' : preset}]`];
  try {
    for (;;) {
      const typed = await keyboard.prompt(`${[label, ...hints].filter(Boolean).join(' ')}: `);
      if (typed === undefined) throw new Failure(exitCodes.interrupted, 'Cancelled.');
      const answer = typed || (preset ?? '');
      if (!choices || choices.includes(answer)) return answer;
    }
  } finally {
    keyboard.close();
  }
}
