import { until } from '../../base/until';
import { type Foreground, foregroundOf } from '../../system/processes/foreground';
import { systemTty } from '../../system/tty-state';
import type { Prompt } from '../../terminals/running/activity';
import { isAtPrompt } from '../../terminals/running/shell-prompt';
import { isScriptShell, type ScriptShell } from '../../terminals/script/job';
import { sendText } from '../../tmux/input';
import { endsLikePrompt } from '../../tmux/new-output';
import type { Tmux } from '../../tmux/tmux';
import { paneKey, rememberForPane, type TmuxContext } from './define';

/** How long to wait for a program that holds the pane, such as one that a start-up file runs. */
const programMs = 1_000;
/** How long to wait for the shell itself to finish starting. */
const startingMs = 10_000;
/**
 * After Ctrl-C on an empty line, fish does not move its cursor. The wait for a new prompt then ends after
 * this time.
 */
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

/**
 * Reads the pane's state and the row of its cursor. `line` is the text before the cursor, and ends in "…" if
 * more text follows the cursor. `place` changes when the cursor moves to another row, or when `line` changes.
 */
async function cursorLine(
  tmux: Tmux,
  pane: string,
): Promise<Record<(typeof fields)[number] | 'line' | 'place', string>> {
  const state = await tmux.show(pane, fields, { after: [['capture-pane', '-p', '-t', pane]] });
  const row = state.rest.split('\n')[Number(state.cursor_y)] ?? '';
  const column = Number(state.cursor_x);
  // Only the next three cells are checked, so that a prompt at the right edge does not count as typed text.
  const line = row.slice(0, column).trimEnd() + (row.slice(column, column + 3).trim() ? '…' : '');
  return { ...state, line, place: `${state.history_size} ${state.cursor_y} ${line}` };
}

const looksEmpty = (line: string): boolean => endsLikePrompt(line) && !/^[a-z ]*>$/.test(line);

/**
 * Whether the line holds only a prompt. For PowerShell, no key that clears the line is sent before the
 * command, so the test is stricter: a half-typed "a >" must not pass for a prompt.
 */
const needsNoClearing = (shell: ScriptShell, line: string): boolean =>
  looksEmpty(line) && (shell !== 'powershell' || /^PS [^>]*>$/.test(line));

/**
 * Clears a half-typed line or an unfinished command, which would otherwise run together with ours. Only
 * Ctrl-C does that in every shell.
 */
async function dropPendingInput(tmux: Tmux, pane: string, shell: ScriptShell): Promise<void> {
  // The shell sets the tty's modes just before it prints its prompt, so the prompt may not be there yet.
  let before = { line: '', place: '' };
  const showsPrompt = async (): Promise<boolean> => {
    before = await cursorLine(tmux, pane);
    return before.line !== '';
  };
  await until(showsPrompt, programMs, 20);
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
  const hasShell = async (): Promise<boolean> => {
    found = await foregroundOf(setup.processes, terminal.pid);
    return found.shell !== undefined;
  };
  await until(hasShell, programMs, 20);
  const refuse = (why: string): never => {
    throw new Error(
      `Pane ${pane} is not at a prompt of bash, zsh, fish, sh or PowerShell: ${why}. Use send_keys, or another pane.`,
    );
  };
  const { shell, shellProcess } = found;
  if (!isScriptShell(shell) || !shellProcess)
    return refuse(`it runs ${found.program ?? 'an unknown program'}`);
  // Checking the tty starts a process. That is skipped if this shell has taken a command at the same prompt
  // before.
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
    rememberForPane(setup.prompts, key, `${shellProcess.pid} ${now}`);
  }
  // PowerShell 7 prints its prompt before it is ready for an Enter.
  if (shell === 'powershell') await until(() => systemTty.hasReader(pane_tty) !== false, programMs, 2);
  return { pane, shell, pid: shellProcess.pid, terminal, isPiped: pane_pipe === '1' };
}
