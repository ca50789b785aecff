import * as z from 'zod';
import { sendText } from '../../tmux/input';
import { randomWord } from '../../tmux/records';
import { findPane } from '../../tmux/targets';
import { outputOf } from '../../tmux/tmux';
import { agentQuestion } from './agent-keys';
import { maxLines, paneTarget } from './arguments';
import { defineTmuxTool } from './define';
import * as results from './results';
import { paneDestination } from './destination';
import { tailOf } from './tails';
import { bracket } from './typing';

// The user's own buffers hold what they have copied, passwords included, and stay out of reach.
const bufferName = z
  .string()
  .refine(
    (name) => /^termspan_[\da-f]{12}_[\w.-]{1,64}$/.test(name),
    'must be a name that load_buffer returned',
  )
  .describe('From load_buffer');

export const loadBuffer = defineTmuxTool({
  name: 'load_buffer',
  toolset: 'manage',
  description: 'tmux: keep text in a new paste buffer, for paste_buffer.',
  input: {
    content: z.string().min(1).describe('The text'),
    logical_name: z
      .string()
      .regex(/^[\w.-]{0,64}$/)
      .optional()
      .describe('A label for its name'),
  },
  output: { buffer_name: z.string(), logical_name: z.string().nullable() },
  async run({ content, logical_name }, { tmux }) {
    const buffer_name = `termspan_${randomWord()}_${logical_name || 'buf'}`;
    outputOf(await tmux.attempt([['load-buffer', '-b', buffer_name, '-']], { input: content }));
    return { buffer_name, logical_name: logical_name ?? null };
  },
});

export const pasteBuffer = defineTmuxTool({
  name: 'paste_buffer',
  toolset: 'execute',
  description: 'tmux: paste a buffer into a pane. The buffer stays.',
  input: { buffer_name: bufferName, bracket, ...paneTarget },
  output: results.message,
  destination: paneDestination,
  async question(args, context) {
    if (!context.setup.questionForPane) return undefined;
    const text = await context.tmux.run(['show-buffer', '-b', args.buffer_name]);
    return agentQuestion([{ target: args, text }], context);
  },
  async run(args, { tmux }) {
    const pane = await findPane(tmux, args, 'change');
    await sendText(tmux, pane, await tmux.run(['show-buffer', '-b', args.buffer_name]), {
      bracket: args.bracket,
    });
    return `Buffer '${args.buffer_name}' pasted to pane ${pane}`;
  },
});

export const showBuffer = defineTmuxTool({
  name: 'show_buffer',
  toolset: 'inspect',
  description: 'tmux: read a buffer that load_buffer made.',
  input: { buffer_name: bufferName, max_lines: maxLines },
  output: { buffer_name: z.string(), ...results.content },
  async run({ buffer_name, max_lines }, { tmux }) {
    const { kept, dropped } = tailOf(
      (await tmux.run(['show-buffer', '-b', buffer_name])).split(/(?<=\n)/),
      max_lines,
    );
    return {
      buffer_name,
      content: kept.join(''),
      content_truncated: dropped > 0,
      content_truncated_lines: dropped,
    };
  },
});

export const deleteBuffer = defineTmuxTool({
  name: 'delete_buffer',
  toolset: 'manage',
  description: 'tmux: remove a buffer that load_buffer made.',
  input: { buffer_name: bufferName },
  output: results.message,
  async run({ buffer_name }, { tmux }) {
    await tmux.run(['delete-buffer', '-b', buffer_name]);
    return `Buffer '${buffer_name}' deleted`;
  },
});
