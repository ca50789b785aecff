import * as z from 'zod';

import { findPane } from '../../tmux/targets';

import { paneTarget, startWait, tailOf, timeout } from './arguments';
import { defineTmuxTool, paneKey } from './define';
import { paneDestination } from './destination';
import { runFramed } from './framed-run';
import { shellAtPrompt } from './shell-prompt';

export const runCommand = defineTmuxTool({
  name: 'run_command',
  toolset: 'execute',
  description:
    'tmux: run a command at the shell of a pane, and get its output and exit status. It runs in a subshell, so cd and export do not last. On timeout it runs on.',
  input: {
    command: z.string().min(1).describe("In the pane's shell language; several lines are fine"),
    ...paneTarget,
    timeout: timeout(30),
    max_lines: z.int().min(1).optional().describe('Keep the last so many lines'),
    suppress_history: z.boolean().optional().describe('Put a space before the typed line; default: true'),
  },
  destination: paneDestination,
  async run(args, context) {
    const { tmux, setup } = context;
    const pane = await findPane(tmux, args, 'change');
    const key = paneKey(tmux, pane);
    if (setup.running.has(key))
      throw new Error(`Another run_command is running in ${pane}. Wait, or use another pane.`);
    setup.running.add(key);
    const wait = startWait(args.timeout, setup);
    try {
      const shell = await shellAtPrompt(context, pane);
      const indent = (args.suppress_history ?? setup.suppressHistory) ? ' ' : '';
      const { lines, status, started, fullScreen } = await runFramed(
        tmux,
        pane,
        { shell, command: args.command, indent },
        wait.leftMs,
      );
      const { kept, dropped } = tailOf(lines, args.max_lines);
      const note = fullScreen
        ? onFullScreen
        : !started && (status === undefined && lines.length === 0 ? neverBegan : startLost);
      return {
        pane_id: pane,
        exit_status: status ?? null,
        timed_out: status === undefined,
        elapsed_seconds: wait.elapsed(),
        output: kept,
        output_truncated: dropped > 0 || note === startLost,
        output_truncated_lines: dropped,
        effective_timeout: wait.seconds,
        ...(note && { note }),
      };
    } finally {
      setup.running.delete(key);
    }
  },
});

const neverBegan =
  'The shell did not begin the command: it may be reading input of its own. Look with capture_pane.';
const onFullScreen =
  'The command shows a full-screen program, and this is its screen. Use send_keys to go on.';
const startLost =
  "The start of the output is no longer in the pane's history, and how much is missing is unknown.";
