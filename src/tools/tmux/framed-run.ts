import { systemClock as clock } from '../../base/clock';
import { Pause } from '../../base/pause';
import { until } from '../../base/until';
import { watchFolder } from '../../system/files';
import { isRunning } from '../../system/processes/running';
import { sizeOfTty, systemTty as probe } from '../../system/tty-state';
import { asPrinted } from '../../terminals/recording/as-printed';
import {
  type AwaitedInput,
  endsFullScreen,
  InputWatch,
  tailBytes,
} from '../../terminals/running/input-watch';
import { Frame } from '../../terminals/script/marks';
import { OutputFile } from '../../terminals/script/output-file';
import { RunFolder } from '../../terminals/script/run-folder';
import { sendText } from '../../tmux/input';
import type { Tmux } from '../../tmux/tmux';
import type { TmuxContext } from './define';
import { PanePipe } from './pane-pipe';
import type { PanePrompt } from './shell-prompt';

const lookMs = 200;
/** How long the last output may take to come through tmux. */
const lastOutputMs = 2_000;
const keptChars = 1024 * 1024;

export interface RunResult {
  lines: string[];
  /** Absent while the command is still running. */
  ending?: { exitCode?: number };
  awaits?: AwaitedInput;
  hasBegun: boolean;
  /** The start of the output is missing. */
  isCut: boolean;
  isFullScreen: boolean;
}

/**
 * Runs a command in a pane, with the same script as run_in_terminal, which frames the output with two marks.
 * The output is read exactly as it was printed, through pipe-pane. A pane can have only one pipe, so if the
 * user already has one there, the output is read from the screen.
 */
export async function runFramed(
  { tmux, setup }: TmuxContext,
  prompt: PanePrompt,
  { command, indent }: { command: string; indent: string },
  leftMs: () => number,
): Promise<RunResult> {
  const { pane, shell, isPiped } = prompt;
  const folder = RunFolder.create(setup.runsFolder, { shell, work: { command } });
  const pipe = isPiped ? undefined : new PanePipe(tmux, pane, folder);
  const file = new OutputFile(folder.pathOf('output'));
  const frame = new Frame(folder.id);
  const input = new InputWatch(prompt.terminal, { processes: setup.processes, probe, clock });
  let output = '';
  let position = 0;
  const readMore = async (): Promise<boolean> => {
    for (let piece = await file.read(); piece; piece = leftMs() > 0 ? await file.read() : '') {
      const text = frame.take(piece);
      position += text.length;
      output = (output + text).slice(-keptChars);
      if (frame.phase === 'after') break;
    }
    return frame.phase === 'after';
  };
  const isPipeOurs = async (): Promise<boolean> => (await pipe?.isOpen()) ?? false;
  const hasAllOutput = async (): Promise<boolean> =>
    frame.phase === 'after' || (await readMore()) || !(await isPipeOurs());
  const pause = new Pause(clock);
  const watcher = watchFolder(folder.path, (name) => {
    if (name === 'done') pause.cut();
  });
  tmux.signal?.addEventListener('abort', pause.cut);
  try {
    await sendText(tmux, pane, folder.keys(indent), { before: pipe ? [pipe.opening] : [] });
    for (;;) {
      await pause.wait(Math.min(lookMs, leftMs()));
      tmux.signal?.throwIfAborted();
      const [ending] = await Promise.all([folder.ending(), readMore(), isPipeOurs()]);
      if (ending) await until(hasAllOutput, lastOutputMs, 1);
      if (!ending && !isRunning(prompt.pid)) throw new Error(`Pane ${pane} died before the command ended.`);
      const screen =
        frame.phase === 'after' || (await isPipeOurs())
          ? undefined
          : await fromScreen(tmux, pane, folder.id, ending !== undefined);
      const tail = (screen?.lines.join('\n') ?? output).slice(-tailBytes);
      const awaits = ending
        ? undefined
        : await input.check(screen ? screen.lines.join().length : position, () => tail);
      if (!ending) await Promise.all([file.limit(), pipe?.guard()]);
      if (!ending && !awaits && leftMs() > 0) continue;
      const hasBegun = ending !== undefined || (await folder.has('began'));
      if (screen) return { ...screen, ending, awaits, hasBegun };
      const isCut = position > output.length || file.hasSkipped;
      const printed = await asPrinted(Buffer.from(output), () => sizeOfTty(prompt.terminal.tty));
      const isFullScreen = !ending && endsFullScreen(output);
      return {
        lines: printed.lines.slice(isCut ? 1 : 0),
        ending,
        awaits,
        hasBegun,
        isCut: isCut || printed.cut,
        isFullScreen,
      };
    }
  } finally {
    watcher?.close();
    await pipe?.close();
    if (frame.phase === 'after') folder.removeSoon();
    else await folder.remove();
  }
}

/**
 * Reads the output from the screen, between the script's two visible marks. tmux has turned tabs into spaces
 * there.
 */
async function fromScreen(
  tmux: Tmux,
  pane: string,
  id: string,
  hasEnded: boolean,
): Promise<Pick<RunResult, 'lines' | 'isCut' | 'isFullScreen'>> {
  let all: string[] = [];
  let isFullScreen = false;
  const indexOf = (mark: string): number => all.findIndex((line) => line.includes(mark));
  const capture = async (...range: string[]): Promise<boolean> => {
    const state = await tmux.show(pane, ['alternate_on'], {
      after: [['capture-pane', '-p', '-J', '-t', pane, ...range]],
    });
    all = state.rest.split('\n');
    isFullScreen = !hasEnded && state.alternate_on === '1';
    return !hasEnded || indexOf(`end ${id}`) !== -1;
  };
  await until(capture, lastOutputMs, 5);
  if (indexOf(`begin ${id}`) === -1 && !isFullScreen) await capture('-S', '-');
  const begin = indexOf(`begin ${id}`);
  const end = indexOf(`end ${id}`);
  const lines = all.slice(begin + 1, end === -1 ? undefined : end).map((line) => line.trimEnd());
  if (end === -1) {
    // The screen has blank rows below a command that has not finished.
    while (lines.at(-1) === '') lines.pop();
  } else if (lines.at(-1) === '') {
    // The end mark begins with a line break of its own.
    lines.pop();
  }
  return { lines, isCut: begin === -1 && !isFullScreen, isFullScreen };
}
