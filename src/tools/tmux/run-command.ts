import { mkdtempSync, rmSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import { quote, type Shell } from '../../agents/shells';
import { sendText } from '../../tmux/input';
import { randomWord } from '../../tmux/records';
import { findPane } from '../../tmux/targets';
import type { Tmux } from '../../tmux/tmux';
import { foregroundOf } from '../ports/foreground';
import { paneTarget, startWait, tailOf, timeout } from './arguments';
import { defineTmuxTool, paneKey, type TmuxContext } from './define';

/** A shell that has only just started is busy with its start-up files. */
const startingMs = 1_000;
const lookMs = 250;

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
      const { lines, status, started } = await execute(
        tmux,
        pane,
        { shell, command: args.command, indent },
        wait.leftMs,
      );
      const { kept, dropped } = tailOf(lines, args.max_lines);
      const note = !started && (status === undefined && lines.length === 0 ? neverBegan : startLost);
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
const startLost =
  "The start of the output is no longer in the pane's history, and how much is missing is unknown.";

async function shellAtPrompt({ tmux, setup }: TmuxContext, pane: string): Promise<Shell> {
  const { pane_pid, pane_dead } = await tmux.show(pane, ['pane_pid', 'pane_dead']);
  if (pane_dead === '1') throw new Error(`Pane ${pane} is dead. respawn_pane starts it again.`);
  for (const end = Date.now() + startingMs; ; await delay(20)) {
    const found = await foregroundOf(setup.processes, Number(pane_pid));
    if (found && 'shell' in found && found.shell !== 'powershell') return found.shell;
    if (Date.now() < end) continue;
    const what = found && 'program' in found ? found.program : 'an unknown program';
    throw new Error(
      `Pane ${pane} is not at a prompt of bash, zsh, fish or sh: it runs ${what}. Use send_keys, or another pane.`,
    );
  }
}

interface Run {
  shell: Shell;
  command: string;
  indent: string;
}

interface Outcome {
  lines: string[];
  status?: number;
  /** Whether the mark before the output is to be seen. */
  started: boolean;
}

/**
 * The command goes in a file, and only a short line is typed, so no quote, length or syntax error can
 * disturb the prompt. Marks on the screen frame the output, and a file says when to look.
 */
async function execute(
  tmux: Tmux,
  pane: string,
  { shell, command, indent }: Run,
  leftMs: () => number,
): Promise<Outcome> {
  // Not TMPDIR: the path is typed, so it must be short and plain.
  const folder = mkdtempSync('/tmp/termspan-run-');
  const [script, mark] = [join(folder, 'run'), randomWord()];
  const fish = shell === 'fish';
  // The trap makes Ctrl-C end the command but not the script, which still reports. fish has no subshells,
  // and without eval it exits with 0 on a syntax error.
  const body = fish ? `"$1" -c 'eval $argv' -- ${quote('sh', command)}` : `eval ${quote('sh', command)}`;
  const lines = [
    `{ true >${folder}/began; } 2>/dev/null`,
    `printf '\\033[2m%s\\033[m\\n' 'begin ${mark}'`,
    ...(fish ? ['trap : INT'] : []),
    `if (trap 'exit 130' INT; ${body}); then printf '\\n\\033[2m%s 0\\033[m\\n' 'end ${mark}'`,
    `else printf '\\n\\033[2m%s %s\\033[m\\n' 'end ${mark}' "$?"; fi`,
    `{ true >${folder}/ended; } 2>/dev/null`,
  ];
  let [began, ended, wake] = [false, false, (): void => undefined];
  let watcher: { close(): void } | undefined;
  try {
    writeFileSync(script, `${lines.join('\n')}\n`);
    watcher = watchQuietly(folder, (name) => {
      began ||= name === 'began';
      if (name !== 'ended' || ended) return;
      ended = true;
      wake();
    });
    // Ctrl-E and Ctrl-U clear a half-typed line, which would otherwise run as part of ours.
    await sendText(
      tmux,
      pane,
      `\x05\x15${indent}${fish ? `sh ${script} (status fish-path)` : `. ${script}`}\r`,
    );
    for (let looks = 0; ; looks++) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, ended ? Math.min(looks * 5, lookMs) : Math.min(lookMs, leftMs()));
        wake = () => (clearTimeout(timer), resolve());
        if (ended && looks === 0) wake();
      });
      const whole = ended || leftMs() <= 0;
      const outcome = await look(tmux, pane, mark, whole);
      if (outcome.status !== undefined && (outcome.started || whole)) return outcome;
      if (outcome.status !== undefined) ended = true;
      else if (whole && leftMs() <= 0)
        return outcome.started || began ? outcome : { lines: [], started: false };
    }
  } finally {
    watcher?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

async function look(tmux: Tmux, pane: string, mark: string, whole: boolean): Promise<Outcome> {
  const read = async (...range: string[]): Promise<Outcome> => {
    const state = await tmux.show(pane, ['pane_dead'], {
      after: [['capture-pane', '-p', '-J', '-t', pane, ...range]],
    });
    const all = state.rest.split('\n');
    const begin = all.findIndex((line) => line.includes(`begin ${mark}`));
    const end = all.findIndex((line) => line.includes(`end ${mark} `));
    if (end === -1 && state.pane_dead === '1') throw new Error(`Pane ${pane} died before the command ended.`);
    const lines = all.slice(begin + 1, end === -1 ? undefined : end).map((line) => line.trimEnd());
    // The end mark brings a line break of its own; an unfinished command has blank rows below it.
    while (lines.at(-1) === '') if (lines.pop() === '' && end !== -1) break;
    const status = new RegExp(`${mark} (\\d+)`).exec(all[end] ?? '')?.[1];
    return { lines, status: status === undefined ? undefined : Number(status), started: begin !== -1 };
  };
  const visible = await read();
  return whole && !visible.started ? read('-S', '-') : visible;
}

/** Out of watches, the end is still seen on the screen, only later. */
function watchQuietly(folder: string, changed: (name: string | null) => void): { close(): void } | undefined {
  try {
    return watch(folder, (_event, name) => changed(name)).on('error', () => undefined);
  } catch {
    return undefined;
  }
}
