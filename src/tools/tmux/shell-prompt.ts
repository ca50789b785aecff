import { until } from '../../base/until';
import { type Foreground, foregroundOf } from '../../system/processes/foreground';
import { systemTty } from '../../system/tty-state';
import type { Prompt } from '../../terminals/running/activity';
import { isAtPrompt } from '../../terminals/running/shell-prompt';
import { isScriptShell, type ScriptShell } from '../../terminals/script/job';
import { sendText } from '../../tmux/input';
import { endsLikePrompt } from '../../tmux/new-output';
import type { Tmux } from '../../tmux/tmux';
import { paneKey, rememberedPanes, type TmuxContext } from './define';

/** How long a program, such as one of a start-up file, may hold the pane, and how long the shell itself. */
const programMs = 1_000;
const startingMs = 10_000;
/** fish stays where it is after Ctrl-C on an empty line. */
const unmovedMs = 200;

export interface PanePrompt extends Prompt {
  pane: string;
  /** The pane's own process. */
  terminal: { pid: number; tty: string };
  isPiped: boolean;
}

const fields = [
  'pane_pid',
  'pane_tty',
  'pane_pipe',
  'pane_dead',
  'cursor_x',
  'cursor_y',
  'history_size',
] as const;

/** `line` is the text before the cursor, on its row, with a mark at its end if more text follows the cursor. */
async function cursorLine(
  tmux: Tmux,
  pane: string,
): Promise<Record<(typeof fields)[number] | 'line' | 'place', string>> {
  const state = await tmux.show(pane, fields, { after: [['capture-pane', '-p', '-t', pane]] });
  const row = state.rest.split('\n')[Number(state.cursor_y)] ?? '';
  const column = Number(state.cursor_x);
  // A prompt on the right is further away.
  const line = row.slice(0, column).trimEnd() + (row.slice(column, column + 3).trim() ? '…' : '');
  return { ...state, line, place: `${state.history_size} ${state.cursor_y} ${line}` };
}

const looksEmpty = (line: string): boolean => endsLikePrompt(line) && !/^[a-z ]*>$/.test(line);

/** No key clears PowerShell's line before ours, so there a half-typed "a >" must not pass for a prompt. */
const needsNoClearing = (shell: ScriptShell, line: string): boolean =>
  looksEmpty(line) && (shell !== 'powershell' || /^PS [^>]*>$/.test(line));

/** Half-typed lines or an unfinished command would run with ours. Only Ctrl-C drops those in every shell. */
async function dropPendingInput(tmux: Tmux, pane: string, shell: ScriptShell): Promise<void> {
  // The shell readies the tty just before it prints its prompt.
  let before = { line: '', place: '' };
  await until(async () => (before = await cursorLine(tmux, pane)).line, programMs, 20);
  if (needsNoClearing(shell, before.line)) return;
  await sendText(tmux, pane, '\x03');
  const sent = Date.now();
  await until(async () => {
    const { line, place } = await cursorLine(tmux, pane);
    return place === before.place ? Date.now() - sent > unmovedMs : line && !line.endsWith('^C');
  }, programMs);
}

/** Readies a pane's shell for a command line, and tells which shell it is. Throws if something else runs there. */
export async function shellAtPrompt(
  { tmux, setup }: TmuxContext,
  pane: string,
  leftMs: number,
): Promise<PanePrompt> {
  const { pane_pid, pane_tty, pane_pipe, pane_dead, line } = await cursorLine(tmux, pane);
  if (pane_dead === '1') throw new Error(`Pane ${pane} is dead. respawn_pane starts it again.`);
  const terminal = { pid: Number(pane_pid), tty: pane_tty };
  const key = paneKey(tmux, pane);
  let found: Foreground = {};
  const look = async (): Promise<unknown> =>
    (found = await foregroundOf(setup.processes, terminal.pid)).shell;
  await until(look, programMs, 20);
  const refuse = (why: string): never => {
    throw new Error(
      `Pane ${pane} is not at a prompt of bash, zsh, fish, sh or PowerShell: ${why}. Use send_keys, or another pane.`,
    );
  };
  const { shell, shellProcess } = found;
  if (!isScriptShell(shell) || !shellProcess)
    return refuse(`it runs ${found.program ?? 'an unknown program'}`);
  // Asking the system starts a process, which a prompt that has taken a command before does not need.
  const prompt = `${shellProcess.pid} ${line}`;
  if (!needsNoClearing(shell, line) || setup.prompts.get(key) !== prompt) {
    const began = Date.now();
    let isThere: boolean | undefined;
    const isDecided = async (): Promise<boolean> => {
      isThere = await isAtPrompt(shell, shellProcess, systemTty);
      return isThere !== false || (Date.now() - began > programMs && systemTty.hasReader(pane_tty) === true);
    };
    await until(isDecided, Math.min(startingMs, Math.max(leftMs, programMs)), 20);
    const now = (await cursorLine(tmux, pane)).line;
    // A shell with no line editor gives no sign but its prompt.
    const isPlain =
      looksEmpty(now) && (await systemTty.modes(pane_tty))?.byLines === true && /[$#%]$/.test(now);
    if (!(isThere ?? looksEmpty(now)) && !isPlain)
      refuse('its shell is still starting, or is asking something');
    if (!needsNoClearing(shell, now)) await dropPendingInput(tmux, pane, shell);
    if (setup.prompts.size >= rememberedPanes) setup.prompts.clear();
    setup.prompts.set(key, `${shellProcess.pid} ${now}`);
  }
  // PowerShell prints its prompt before it is ready for an Enter.
  if (shell === 'powershell') await until(() => systemTty.hasReader(pane_tty) !== false, programMs, 2);
  return { pane, shell, pid: shellProcess.pid, terminal, isPiped: pane_pipe === '1' };
}
