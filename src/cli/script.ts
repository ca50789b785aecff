import { printable } from '../base/text';
import { exitCodes, usage } from '../base/failure';
import { parseOptions } from './options';
import { callTool, reachWindow } from './tool-call';

const text = { type: 'string' } as const;

/** Each command is one tool: the argument that its words fill, and those that are flags. */
const commands = {
  title: { tool: 'set_session_title', words: 'title', options: {} },
  notify: { tool: 'notify_user', words: 'message', options: { level: text } },
  open: { tool: 'open_in_editor', words: 'path', options: { focus: { type: 'boolean' } } },
  image: { tool: 'show_image', words: 'path', options: { caption: text } },
} as const;

export async function run(args: string[], name: string): Promise<number> {
  const { tool, words, options } =
    Object.entries(commands).find(([key]) => key === name)?.[1] ?? commands.title;
  const { values, positionals } = parseOptions(
    name,
    args,
    { ...options, window: text },
    words === 'path' ? 1 : Infinity,
  );
  if (positionals.length === 0) throw usage(`Give the ${words}. See "termspan ${name} --help".`);
  const { window, ...flags } = values;
  const { note, state } = await callTool(await reachWindow(window), tool, {
    ...flags,
    [words]: positionals.join(' '),
  });
  if (typeof note === 'string' && state !== 'pending') process.stderr.write(`termspan: ${printable(note)}\n`);
  return exitCodes.ok;
}
