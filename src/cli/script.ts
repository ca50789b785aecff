import { exitCodes } from '../base/failure';
import { printable } from '../base/text';
import { reachWindow } from '../client/window';
import type { Invocation } from './declaration';
import { callTool } from './tool-call';

/** Each of these commands calls one tool. The command's words fill the named argument, and its flags the others. */
const tools: Record<string, [tool: string, argument: string] | undefined> = {
  title: ['set_session_title', 'title'],
  notify: ['notify_user', 'message'],
  open: ['open_in_editor', 'path'],
  image: ['show_image', 'path'],
};

export async function run({ name, words, flags: { window, ...flags } }: Invocation): Promise<number> {
  const [tool = name, argument = ''] = tools[name] ?? [];
  const { note, state } = await callTool(await reachWindow(window), tool, {
    ...flags,
    [argument]: words.join(' '),
  });
  if (typeof note === 'string' && state !== 'pending') process.stderr.write(`termspan: ${printable(note)}\n`);
  return exitCodes.ok;
}
