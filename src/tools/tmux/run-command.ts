import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import type { Shell } from '../../agents/shells';
import { sendText } from '../../tmux/input';
import { findPane } from '../../tmux/targets';
import type { Tmux } from '../../tmux/tmux';
import { foregroundOf } from '../ports/foreground';
import { paneTarget, startWait, tailOf, timeout } from './arguments';
import { defineTmuxTool, paneKey, type TmuxContext } from './define';
import { runFramed } from './framed-run';

/** A shell that has only just started is busy with its start-up files. */
const startingMs = 1_000;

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

/** The text before the cursor, on its row. */
async function cursorLine(
  tmux: Tmux,
  pane: string,
): Promise<{ pane_pid: string; pane_dead: string; line: string; place: string }> {
  const fields = ['pane_pid', 'pane_dead', 'cursor_x', 'cursor_y', 'history_size'] as const;
  const state = await tmux.show(pane, fields, { after: [['capture-pane', '-p', '-t', pane]] });
  const line = (state.rest.split('\n')[Number(state.cursor_y)] ?? '')
    .slice(0, Number(state.cursor_x))
    .trimEnd();
  return { ...state, line, place: `${state.history_size} ${state.cursor_y} ${line}` };
}

const looksEmpty = (line: string): boolean => /[$#%>❯➜→»λ]$/.test(line) && !/^[a-z ]*>$/.test(line);

/** Half-typed lines or an unfinished command would run with ours. Only Ctrl-C drops those in every shell. */
async function dropPendingInput(tmux: Tmux, pane: string, first: string): Promise<void> {
  if (looksEmpty(first)) return;
  // With no prompt yet, Ctrl-C would break off the shell's start-up.
  let now = await cursorLine(tmux, pane);
  for (const end = Date.now() + startingMs; !now.line && Date.now() < end; await delay(20))
    now = await cursorLine(tmux, pane);
  if (looksEmpty(now.line)) return;
  await sendText(tmux, pane, '\x03');
  for (const end = Date.now() + startingMs; Date.now() < end; await delay(10)) {
    const after = await cursorLine(tmux, pane);
    if (after.line && after.place !== now.place && !after.line.endsWith('^C')) return;
    // fish stays where it is when the line was empty.
    if (after.place === now.place && Date.now() > end - 0.8 * startingMs) return;
  }
}

async function shellAtPrompt({ tmux, setup }: TmuxContext, pane: string): Promise<Shell> {
  const { pane_pid, pane_dead, ...first } = await cursorLine(tmux, pane);
  if (pane_dead === '1') throw new Error(`Pane ${pane} is dead. respawn_pane starts it again.`);
  for (const end = Date.now() + startingMs; ; await delay(20)) {
    const found = await foregroundOf(setup.processes, Number(pane_pid));
    if (found && 'shell' in found && found.shell !== 'powershell') {
      await dropPendingInput(tmux, pane, first.line);
      return found.shell;
    }
    if (Date.now() < end) continue;
    const what = found && 'program' in found ? found.program : 'an unknown program';
    throw new Error(
      `Pane ${pane} is not at a prompt of bash, zsh, fish or sh: it runs ${what}. Use send_keys, or another pane.`,
    );
  }
}
