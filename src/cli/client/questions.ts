import type { JsonObject } from '../../base/json';
import { findClaimant } from '../../wire/find-window';
import { openInBrowser } from '../../system/desktop';
import { fieldsOf, type FormAnswer, readAnswer, webAddress } from '../../wire/forms';
import { requestOnce } from '../../wire/handshake';
import { runtimeFolder } from '../../wire/runtime-folder';
import { Keyboard } from './keyboard';

const editorMs = 600_000;

/** Asks on the terminal, or failing that in this terminal's editor window. Nothing if there is neither. */
export async function ask(
  server: string,
  question: JsonObject,
  signal: AbortSignal,
): Promise<FormAnswer | undefined> {
  const keyboard = Keyboard.open();
  if (keyboard) return askOnTerminal(keyboard, server, question);
  const link = await findClaimant(runtimeFolder(), { purpose: 'control' }).catch(() => undefined);
  if (!link?.claim) return undefined;
  signal.addEventListener('abort', () => link.socket.destroy());
  const answer = await requestOnce(link, { type: 'ask', server, question }, editorMs).catch(() => undefined);
  return answer?.action ? (answer as FormAnswer) : undefined;
}

async function askOnTerminal(
  keyboard: Keyboard,
  server: string,
  { message, url, requestedSchema }: JsonObject,
): Promise<FormAnswer> {
  try {
    const address = webAddress(url);
    const fields = fieldsOf(requestedSchema);
    const offer = address ? `Open ${address}?` : fields.length > 0 ? 'Answer?' : 'Accept?';
    const go = await keyboard.prompt(`The server "${server}" asks: ${String(message)}\n${offer} [y/N] `);
    if (!/^y(es)?$/i.test(go?.trim() ?? '')) return { action: go === undefined ? 'cancel' : 'decline' };
    if (address) {
      openBrowser(address);
      return { action: 'accept' };
    }
    const content: NonNullable<Extract<FormAnswer, { action: 'accept' }>['content']> = {};
    for (const field of fields) {
      const hints = [
        field.choices && `(${field.choices.join(', ')})`,
        field.preset !== undefined && `[${field.preset}]`,
      ];
      for (let problem: string | undefined = ''; problem !== undefined;) {
        const typed = await keyboard.prompt(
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
    keyboard.close();
  }
}

export function openBrowser(url: string): void {
  if (webAddress(url)) openInBrowser(url);
}
