import * as z from 'zod';
import { reasonOf } from '../../base/errors';
import { isKey, sendKey, sendText } from '../../tmux/input';
import { findPane, type Target } from '../../tmux/targets';
import type { Keystrokes } from '../ports/terminals';
import type { Fields, Input } from '../tool';
import { agentQuestion } from './agent-keys';
import { onError, paneTarget } from './arguments';
import { batchResult } from './batch';
import { defineTmuxTool, paneKey, rememberForPane, type TmuxContext } from './define';
import * as results from './results';
import { paneDestination, panesDestination } from './destination';
import { stopwatch } from './timing';

const keystrokes = {
  keys: z.string().describe('Text, or one key such as C-c, Escape or Up'),
  ...paneTarget,
  enter: z.boolean().default(true).describe('Press Enter after it'),
  literal: z.boolean().default(false).describe("Type even a key's name as text"),
  suppress_history: z.boolean().default(false).describe('Put a space before it'),
};

const maxEchoChars = 10_000;

/** A row's ids are checked when its turn comes, so that a bad one fails that row alone. */
const row = z.strictObject({
  ...keystrokes,
  pane_id: z.string().optional().describe('As for send_keys'),
  session_id: z.string().optional().describe('As for send_keys'),
  window_id: z.string().optional().describe('As for send_keys'),
});
const targetProblem = (operation: Target): string | undefined => {
  const [issue] = z.object(paneTarget).safeParse(operation).error?.issues ?? [];
  return issue && `${issue.path.join('.')} ${issue.message}.`;
};
const withValidTargets = <Row extends Target>(operations: Row[]): Row[] =>
  operations.filter((one) => !targetProblem(one));

export const bracket = z.boolean().default(true).describe('As a bracketed paste, if the program wants those');

async function type(
  { tmux, setup }: TmuxContext,
  pane: string,
  args: Input<typeof keystrokes>,
): Promise<void> {
  const { keys, enter } = args;
  if (!args.literal && isKey(keys)) return sendKey(tmux, pane, keys, enter);
  rememberForPane(setup.lastTyped, paneKey(tmux, pane), {
    text: keys.slice(0, maxEchoChars).trim(),
    at: Date.now(),
  });
  await sendText(tmux, pane, args.suppress_history ? ` ${keys}` : keys, { enter });
}

function keystrokesOf(args: Input<typeof keystrokes>): Keystrokes & { target: typeof args } {
  const { keys, enter, literal } = args;
  if (literal || !isKey(keys))
    return { target: args, text: keys || undefined, key: enter ? 'Enter' : undefined };
  return { target: args, key: enter ? `${keys} Enter` : keys };
}

export const sendKeys = defineTmuxTool({
  name: 'send_keys',
  toolset: 'execute',
  description:
    "tmux: type text or press a key in a pane. For a command's output and status, use run_command.",
  input: keystrokes,
  output: results.message,
  destination: paneDestination,
  question: (args, context) => agentQuestion([keystrokesOf(args)], context),
  async run(args, context) {
    const pane = await findPane(context.tmux, args, 'change');
    await type(context, pane, args);
    return `Keys sent to pane ${pane}`;
  },
});

export const sendKeysBatch = defineTmuxTool({
  name: 'send_keys_batch',
  toolset: 'execute',
  description: 'tmux: do several send_keys in order.',
  input: {
    operations: z.array(row).min(1).max(200).describe('Each as for send_keys'),
    on_error: onError,
    timeout: z.number().positive().optional().describe('Seconds after which no more are begun'),
  },
  output: results.batchOf({ pane_id: z.string().nullable() }),
  destination: ({ operations }, context) => panesDestination(withValidTargets(operations), context),
  question: ({ operations }, context) =>
    agentQuestion(withValidTargets(operations).map(keystrokesOf), context),
  async run({ operations, on_error, timeout = Infinity }, context) {
    const rows: Fields[] = [];
    const total = stopwatch();
    for (const [index, operation] of operations.entries()) {
      context.signal.throwIfAborted();
      const elapsed = stopwatch();
      const problem = targetProblem(operation);
      let pane_id = problem ? null : (operation.pane_id ?? null);
      let error: string | null = null;
      try {
        if (total() > timeout) throw new Error(`Not sent: the batch passed its timeout of ${timeout} s.`);
        if (problem) throw new Error(problem);
        pane_id = await findPane(context.tmux, operation, 'change');
        await type(context, pane_id, operation);
      } catch (failure) {
        error = reasonOf(failure);
        if (error.includes("can't find")) pane_id = null;
      }
      rows.push({ index, pane_id, success: error === null, error, elapsed_seconds: elapsed() });
      if (error !== null && on_error === 'stop') break;
    }
    return batchResult(rows, on_error);
  },
});

export const pasteText = defineTmuxTool({
  name: 'paste_text',
  toolset: 'execute',
  description: 'tmux: paste text of several lines into a pane. Enter is not pressed.',
  input: { text: z.string().min(1).describe('What to paste'), bracket, ...paneTarget },
  output: results.message,
  destination: paneDestination,
  question: (args, context) => agentQuestion([{ target: args, text: args.text }], context),
  async run(args, { tmux }) {
    const pane = await findPane(tmux, args, 'change');
    await sendText(tmux, pane, args.text, { bracket: args.bracket });
    return `Text pasted to pane ${pane}`;
  },
});
