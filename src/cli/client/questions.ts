import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ReadStream } from 'node:tty';
import type { JsonObject } from '../../base/json';
import { printable } from '../../base/text';
import { findClaimant } from '../../wire/find-window';
import { openInBrowser } from '../../system/desktop';
import { fieldsOf, type FormAnswer, readAnswer, webAddress } from '../../wire/forms';
import { requestOnce } from '../../wire/handshake';
import { runtimeFolder } from '../../wire/runtime-folder';

const editorMs = 600_000;

/** Asks on the terminal, or failing that in this terminal's editor window. Nothing if there is neither. */
export async function ask(
  server: string,
  question: JsonObject,
  signal: AbortSignal,
): Promise<FormAnswer | undefined> {
  const keyboard = openKeyboard();
  if (keyboard) return askOnTerminal(keyboard, server, question);
  const link = await findClaimant(runtimeFolder(), { purpose: 'control' }).catch(() => undefined);
  if (!link?.claim) return undefined;
  signal.addEventListener('abort', () => link.socket.destroy());
  const answer = await requestOnce(link, { type: 'ask', server, question }, editorMs).catch(() => undefined);
  return answer?.action ? (answer as FormAnswer) : undefined;
}

/** A process can have a controlling terminal that is not its to use, as under an agent. */
function openKeyboard(): NodeJS.ReadableStream | undefined {
  if (!process.stderr.isTTY) return undefined;
  try {
    return process.stdin.isTTY ? process.stdin : new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    return undefined;
  }
}

async function askOnTerminal(
  input: NodeJS.ReadableStream,
  server: string,
  { message, url, requestedSchema }: JsonObject,
): Promise<FormAnswer> {
  // The tty edits the line itself, and Ctrl-C stays a signal.
  const reader = createInterface({ input, terminal: false });
  const lines = reader[Symbol.asyncIterator]();
  const prompt = async (text: string): Promise<string | undefined> => {
    process.stderr.write(printable(text));
    const next = await lines.next();
    return next.done ? undefined : next.value;
  };
  try {
    const [address, fields] = [webAddress(url), fieldsOf(requestedSchema)];
    const offer = address ? `Open ${address}?` : fields.length > 0 ? 'Answer?' : 'Accept?';
    const go = await prompt(`The server "${server}" asks: ${String(message)}\n${offer} [y/N] `);
    if (!/^y(es)?$/i.test(go?.trim() ?? '')) return { action: go === undefined ? 'cancel' : 'decline' };
    if (address) return (openBrowser(address), { action: 'accept' });
    const content: NonNullable<Extract<FormAnswer, { action: 'accept' }>['content']> = {};
    for (const field of fields) {
      const hints = [
        field.choices && `(${field.choices.join(', ')})`,
        field.preset !== undefined && `[${field.preset}]`,
      ];
      for (let problem: string | undefined = ''; problem !== undefined;) {
        const typed = await prompt(
          `${problem && `${problem}\n`}${[field.label, ...hints].filter(Boolean).join(' ')}: `,
        );
        if (typed === undefined) return { action: 'cancel' };
        const read = readAnswer(field, typed);
        if (read.value !== undefined) content[field.name] = read.value;
        problem = read.problem;
      }
    }
    return { action: 'accept', content };
  } finally {
    reader.close();
  }
}

export function openBrowser(url: string): void {
  if (webAddress(url)) openInBrowser(url);
}
