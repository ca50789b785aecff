import type { JsonObject } from '../../base/json';
import { findClaimant } from '../../wire/find-window';
import { openInBrowser } from '../../system/desktop';
import {
  fieldsOf,
  type FormAnswer,
  type FormField,
  type FormValue,
  readAnswer,
  webAddress,
} from '../../wire/forms';
import { requestOnce } from '../../wire/handshake';
import { runtimeFolder } from '../../wire/runtime-folder';
import { Keyboard, promptFor } from './keyboard';

const editorMs = 600_000;

/**
 * Asks a server's question on the terminal, or else in this terminal's window. Returns undefined if there is
 * neither.
 */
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
    const offer = offerOf(address, fields);
    const consent = await keyboard.prompt(`The server "${server}" asks: ${String(message)}\n${offer} [y/N] `);
    if (consent === undefined) return { action: 'cancel' };
    if (!/^y(es)?$/i.test(consent.trim())) return { action: 'decline' };
    if (address) {
      openBrowser(address);
      return { action: 'accept' };
    }
    return await fillInForm(keyboard, fields);
  } finally {
    keyboard.close();
  }
}

function offerOf(address: string | undefined, fields: FormField[]): string {
  if (address) return `Open ${address}?`;
  return fields.length > 0 ? 'Answer?' : 'Accept?';
}

/** Asks for each field in turn, and asks again until its answer is valid. */
async function fillInForm(keyboard: Keyboard, fields: FormField[]): Promise<FormAnswer> {
  const content: Record<string, FormValue> = {};
  for (const field of fields) {
    const prompt = promptFor(field.label, field.choices, field.preset);
    let problem: string | undefined;
    do {
      const typed = await keyboard.prompt(problem ? `${problem}\n${prompt}` : prompt);
      if (typed === undefined) return { action: 'cancel' };
      const answer = readAnswer(field, typed);
      if (answer.value !== undefined) content[field.name] = answer.value;
      problem = answer.problem;
    } while (problem !== undefined);
  }
  return { action: 'accept', content };
}

export function openBrowser(url: string): void {
  if (webAddress(url)) openInBrowser(url);
}
