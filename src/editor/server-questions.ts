import * as vscode from 'vscode';
import { withoutLinks } from '../base/editor-text';
import { plainLine, shorten } from '../base/text';
import type { Caller } from '../tools/ports/caller';
import type { ControlRequest } from '../wire/control';
import { fieldsOf, type FormAnswer, readAnswer, webAddress } from '../wire/forms';
import type { Dialogs } from './dialogs';

/** Puts an MCP server's question to the user, for a command that has no terminal to ask on. */
export async function askForServer(
  dialogs: Dialogs,
  caller: Caller,
  { server, question }: ControlRequest<'ask'>,
  signal: AbortSignal,
): Promise<FormAnswer> {
  const { message, url, requestedSchema } = question;
  const name = `The MCP server "${shorten(plainLine(server), 60)}"`;
  const address = webAddress(url);
  const fields = fieldsOf(requestedSchema);
  const detail = [address, String(message)].filter(Boolean).join('\n\n');
  const formButton = fields.length > 0 ? 'Answer' : 'Accept';
  const yes = address ? 'Open Page' : formButton;
  const asked = {
    caller: { ...caller, name },
    wish: address ? 'open a page' : 'ask you something',
    detail,
    no: 'Decline',
    yes,
    subject: '',
  };
  if ((await dialogs.confirm(asked, signal)) !== 'yes') return { action: 'decline' };
  if (address)
    return { action: (await vscode.env.openExternal(vscode.Uri.parse(address))) ? 'accept' : 'cancel' };

  const cancel = new vscode.CancellationTokenSource();
  signal.addEventListener('abort', () => cancel.cancel());
  const content: Record<string, NonNullable<ReturnType<typeof readAnswer>['value']>> = {};
  for (const field of fields) {
    const choices = field.choices && `(${field.choices.join(', ')})`;
    const typed = await vscode.window.showInputBox(
      {
        title: name,
        prompt: withoutLinks(plainLine([field.label, choices].filter(Boolean).join(' '))),
        value: field.preset,
        ignoreFocusOut: true,
        validateInput: (text) => withoutLinks(readAnswer(field, text).problem ?? ''),
      },
      cancel.token,
    );
    if (typed === undefined) return { action: 'cancel' };
    const { value } = readAnswer(field, typed);
    if (value !== undefined) content[field.name] = value;
  }
  return { action: 'accept', content };
}
