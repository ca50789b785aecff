import { until } from '../../base/until';
import { type Foreground, foregroundOf } from '../../system/processes/foreground';
import type { Shell } from '../../system/shells';
import { sendText } from '../../tmux/input';
import type { Tmux } from '../../tmux/tmux';
import type { TmuxContext } from './define';

/** A shell that has only just started is busy with its start-up files. */
const startingMs = 1_000;
/** fish stays where it is after Ctrl-C on an empty line. */
const unmovedMs = 200;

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
async function dropPendingInput(tmux: Tmux, pane: string): Promise<void> {
  // With no prompt yet, Ctrl-C would break off the shell's start-up.
  let before = { line: '', place: '' };
  await until(async () => (before = await cursorLine(tmux, pane)).line, startingMs, 20);
  if (looksEmpty(before.line)) return;
  await sendText(tmux, pane, '\x03');
  const sent = Date.now();
  await until(async () => {
    const { line, place } = await cursorLine(tmux, pane);
    return place === before.place ? Date.now() - sent > unmovedMs : line && !line.endsWith('^C');
  }, startingMs);
}

/** Readies a pane's shell for a command line, and tells which shell it is. Throws if something else runs there. */
export async function shellAtPrompt({ tmux, setup }: TmuxContext, pane: string): Promise<Shell> {
  const { pane_pid, pane_dead, line } = await cursorLine(tmux, pane);
  if (pane_dead === '1') throw new Error(`Pane ${pane} is dead. respawn_pane starts it again.`);
  let found: Foreground = {};
  const look = async (): Promise<Shell | undefined> => {
    found = await foregroundOf(setup.processes, Number(pane_pid));
    return found.shell;
  };
  await until(look, startingMs, 20);
  if (!found.shell || found.shell === 'powershell') {
    throw new Error(
      `Pane ${pane} is not at a prompt of bash, zsh, fish or sh: it runs ${found.program ?? found.shell ?? 'an unknown program'}. Use send_keys, or another pane.`,
    );
  }
  if (!looksEmpty(line)) await dropPendingInput(tmux, pane);
  return found.shell;
}
