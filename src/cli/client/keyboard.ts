import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ReadStream } from 'node:tty';
import { printable } from '../../base/text';
import type { Input } from '../../client/catalog/variables';
import { cancelled } from '../../client/requests';

/** The user's terminal, for questions. */
export class Keyboard {
  /**
   * Returns undefined unless stderr is a terminal. Under an agent, a process can have a controlling terminal
   * that it must not use.
   */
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
    // Normally the tty edits the line, so Ctrl-C stays a signal. For a secret, readline edits the line instead,
    // and has no output to echo it to.
    this.reader = createInterface({ input, terminal: isSecret });
    this.lines = this.reader[Symbol.asyncIterator]();
  }

  /** Reads one line. Returns undefined if the user ends the input. */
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

/** Such as "Size (s, l) [s]: ". */
export function promptFor(label: string, choices: string[] | undefined, preset: string | undefined): string {
  const parts = [label, choices && `(${choices.join(', ')})`, preset !== undefined && `[${preset}]`];
  return `${parts.filter(Boolean).join(' ')}: `;
}

/** Asks for one of a catalog's inputs. Returns undefined if there is no terminal. */
export async function askInput({ label, preset, choices, isSecret }: Input): Promise<string | undefined> {
  const keyboard = Keyboard.open({ isSecret });
  if (!keyboard) return undefined;
  const shownPreset = isSecret ? '***' : preset;
  const prompt = promptFor(label, choices, preset ? shownPreset : undefined);
  try {
    for (;;) {
      const typed = await keyboard.prompt(prompt);
      if (typed === undefined) throw cancelled();
      const answer = typed || (preset ?? '');
      if (!choices || choices.includes(answer)) return answer;
    }
  } finally {
    keyboard.close();
  }
}
