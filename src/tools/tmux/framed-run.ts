import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { watchFolder } from '../../system/files';
import { quote, type Shell } from '../../system/shells';
import { sendText } from '../../tmux/input';
import { randomWord } from '../../tmux/records';
import type { Tmux } from '../../tmux/tmux';

const lookMs = 250;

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
  fullScreen?: boolean;
}

/**
 * The command goes in a file, and only a short line is typed, so no quote, length or syntax error can
 * disturb the prompt. Marks on the screen frame the output, and a file says when to look.
 */
export async function runFramed(
  tmux: Tmux,
  pane: string,
  { shell, command, indent }: Run,
  leftMs: () => number,
): Promise<Outcome> {
  // Not TMPDIR: the path is typed, so it must be short and plain.
  const folder = await mkdtemp('/tmp/termspan-run-');
  const [script, mark] = [join(folder, 'run'), randomWord()];
  const fish = shell === 'fish';
  // The trap makes Ctrl-C end the command but not the script, which still reports. fish has no subshells,
  // and without eval it exits with 0 on a syntax error.
  const body = fish ? `"$1" -c 'eval $argv' -- ${quote('sh', command)}` : `eval ${quote('sh', command)}`;
  const lines = [
    `{ true >${folder}/began; } 2>/dev/null`,
    `printf '\\033[2m%s\\033[m\\n' 'begin ${mark}'`,
    ...(fish ? ['trap : INT'] : []),
    `(trap 'exit 130' INT; ${body})`,
    `printf '\\n\\033[2m%s %s\\033[m\\n' 'end ${mark}' "$?"`,
    `{ true >${folder}/ended; } 2>/dev/null`,
  ];
  let [began, ended, wake] = [false, false, (): void => undefined];
  tmux.signal?.addEventListener('abort', () => wake());
  let watcher: { close(): void } | undefined;
  try {
    await writeFile(script, `${lines.join('\n')}\n`);
    watcher = watchFolder(folder, (name) => {
      began ||= name === 'began';
      if (name !== 'ended' || ended) return;
      ended = true;
      wake();
    });
    // Ctrl-E and Ctrl-U clear a half-typed line that happens to end like a prompt.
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
      tmux.signal?.throwIfAborted();
      const whole = ended || leftMs() <= 0;
      const outcome = await look(tmux, pane, mark, whole);
      if (outcome.status !== undefined && (outcome.started || whole)) return outcome;
      if (outcome.status !== undefined) ended = true;
      else if (whole && leftMs() <= 0)
        return outcome.started || began ? outcome : { lines: [], started: false };
    }
  } finally {
    watcher?.close();
    await rm(folder, { recursive: true, force: true });
  }
}

async function look(tmux: Tmux, pane: string, mark: string, whole: boolean): Promise<Outcome> {
  const read = async (...range: string[]): Promise<Outcome> => {
    const state = await tmux.show(pane, ['pane_dead', 'alternate_on'], {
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
    return {
      lines,
      status: status === undefined ? undefined : Number(status),
      started: begin !== -1,
      fullScreen: end === -1 && state.alternate_on === '1',
    };
  };
  const visible = await read();
  return whole && !visible.started && !visible.fullScreen ? read('-S', '-') : visible;
}
