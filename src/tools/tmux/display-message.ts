import * as z from 'zod';
import { findPane } from '../../tmux/targets';
import { paneTarget } from './arguments';
import { defineTmuxTool } from './define';
import * as results from './results';

export const displayMessage = defineTmuxTool({
  name: 'display_message',
  toolset: 'inspect',
  description: "tmux: get the values of a pane's format variables. The user is shown nothing.",
  input: {
    format_string: z.string().max(10_000).describe('Text with plain #{variable} or #{@option} references'),
    ...paneTarget,
  },
  output: results.message,
  async run(args, { tmux }) {
    // The parts at odd indexes are names of variables. Only those reach tmux, so the text around them is
    // never read as a format.
    const parts = args.format_string.split(/#\{(@?[\w-]+)\}/);
    if (parts.some((part) => /#[{(]/.test(part))) {
      throw new Error(
        'Only text and plain #{variable} references are taken: no modifiers, conditionals or #(jobs).',
      );
    }
    const values = await tmux.show(
      await findPane(tmux, args, 'read'),
      parts.filter((_, at) => at % 2),
    );
    // `rest` is a field that Tmux.show adds, and not a variable of tmux.
    const valueOf = (name: string): string | undefined => (name === 'rest' ? '' : values[name]);
    return parts.map((part, at) => (at % 2 ? valueOf(part) : part)).join('');
  },
});
