import * as z from 'zod';
import { passwordAlert } from '../../terminals/running/input-watch';
import { findPane } from '../../tmux/targets';
import { commandText } from '../passable';
import { paneTarget, timeout } from './arguments';
import { defineTmuxTool, paneKey } from './define';
import * as results from './results';
import { paneDestination } from './destination';
import { type RunResult, runFramed } from './framed-run';
import { shellAtPrompt } from './shell-prompt';
import { tailOf } from './tails';
import { startWait } from './timing';

export const runCommand = defineTmuxTool({
  name: 'run_command',
  toolset: 'execute',
  description:
    "tmux: run a command at a pane's shell, and get its output and exit status. cd and export do not last. After a timeout it runs on.",
  input: {
    command: commandText
      .refine((text) => text.trim() !== '', 'must not be blank')
      .describe("In the pane's shell language; several lines are fine"),
    ...paneTarget,
    timeout: timeout(30),
    max_lines: z.int().min(1).optional().describe('Keep the last so many lines'),
    suppress_history: z.boolean().optional().describe("Keep it out of the shell's history; default: true"),
  },
  output: {
    pane_id: z.string(),
    exit_status: z.int().nullable(),
    ...results.switches('timed_out', 'waiting_for_input', 'output_truncated'),
    output: results.lines,
    output_truncated_lines: z.int(),
    elapsed_seconds: z.number(),
    effective_timeout: z.number(),
  },
  destination: paneDestination,
  async run(args, context) {
    const { tmux, setup } = context;
    const pane = await findPane(tmux, args, 'change');
    const key = paneKey(tmux, pane);
    if (setup.running.has(key))
      throw new Error(`Another run_command is running in ${pane}. Wait, or use another pane.`);
    setup.running.add(key);
    const wait = startWait(args.timeout, context);
    try {
      const prompt = await shellAtPrompt(context, pane, wait.leftMs());
      const indent = (args.suppress_history ?? setup.suppressHistory) ? ' ' : '';
      const outcome = await runFramed(context, prompt, { command: args.command, indent }, wait.leftMs);
      const { ending, awaits } = outcome;
      if (awaits === 'password')
        await setup
          .callUser?.(context.caller, `In the tmux pane ${pane}, ${passwordAlert(args.command)}`)
          .catch(() => undefined);
      const { kept, dropped } = tailOf(outcome.hasBegun ? outcome.lines : [], args.max_lines);
      const note = noteOn(outcome);
      return {
        pane_id: pane,
        exit_status: ending?.exitCode ?? null,
        timed_out: !ending && !awaits,
        waiting_for_input: awaits !== undefined,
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

const startLost = 'The start of the output is no longer kept, and how much is missing is unknown.';

function noteOn({ hasBegun, isFullScreen, isCut, awaits, ending }: RunResult): string | undefined {
  if (!hasBegun) return 'The shell did not begin the command, and will not run it. Look with capture_pane.';
  if (isFullScreen)
    return 'The command shows a full-screen program, and this is its screen. Use send_keys to go on.';
  if (isCut) return startLost;
  if (awaits === 'password') return 'The command asks for a password, which is for the user to type.';
  if (awaits) return 'The command waits for input. Use send_keys to go on.';
  return ending && ending.exitCode === undefined
    ? 'It was suspended or interrupted, so its exit status is not known.'
    : undefined;
}
