import { sizeOfTty } from '../../system/tty-state';
import type { CommandOutcome, CommandRecord, Reading } from '../results';
import type { Tracked } from '../terminals';
import { asPrinted } from './as-printed';
import type { Recorder } from './recorder';
import type { Execution, Recording } from './recording';

const maxLines = 2_000;
/** How much raw output is rendered. It is several times what a result can hold, since escape sequences take room. */
const renderedBytes = 256 * 1024;

const notes = {
  cut: 'Earlier output is left out.',
  off: 'Recording is off (termspan.recordTerminals), so only commands that agents ran have output.',
  restored: 'Recording stopped when the window reloaded: what the user ran before that is missing.',
  stale: 'The cursor is from another terminal or from before a reload, so it was ignored.',
  noIntegration: 'This terminal has no shell integration, so what the user runs there is not recorded.',
  empty: 'Empty output may mean that the command ended too fast to be captured.',
  noCode: 'Its exit code is not known.',
};

async function linesOf(
  tracked: Tracked,
  recording: Recording,
  execution: Execution,
  position?: number,
): Promise<{ lines: string[]; cut: boolean }> {
  const { bytes, cut } = recording.outputOf(execution, position, renderedBytes);
  const rendered = await asPrinted(bytes, () => sizeOfTty(tracked.tty));
  return { lines: rendered.lines, cut: cut || rendered.cut };
}

/** Joins the notes that apply into a result's `note` field, which is absent if none applies. */
export function noteOf(...all: (string | false | undefined)[]): { note?: string } {
  const note = all.filter(Boolean).join(' ');
  return note ? { note } : {};
}

/** The last `maxCount` lines of a terminal, by command. A command's own line counts as one. */
export async function read(
  tracked: Tracked,
  recorder: Recorder,
  maxCount: number,
  since?: string,
): Promise<Reading> {
  const recording = recorder.of(tracked);
  const position = since === undefined ? undefined : recording.positionOf(since);
  const { cursor } = recording;
  const { on } = recorder;
  const wanted = recording.executions.filter(
    (one) => (one.own || on) && (one.running || one.last >= (position ?? 0)),
  );
  // Copy the executions now, so that no output newer than the cursor gets in while they are being rendered.
  const frozen = wanted.map((one) => ({ ...one, chunks: one.chunks.map((chunk) => ({ ...chunk })) }));
  const commands: CommandRecord[] = [];
  let left = maxCount;
  let cut = false;
  let mayHaveMissedOutput = false;
  for (const execution of frozen.reverse()) {
    cut ||= left <= 0;
    if (left <= 0) break;
    const { command, exitCode, running, joinedLate = false } = execution;
    const found = await linesOf(tracked, recording, execution, position);
    commands.unshift({
      command,
      exit_code: exitCode ?? null,
      running,
      output: found.lines.slice(-left).join('\n'),
    });
    cut ||= found.cut || found.lines.length > left;
    mayHaveMissedOutput ||= joinedLate && !running && found.lines.length === 0 && position === undefined;
    left -= Math.max(1, found.lines.length);
  }
  const noIntegration = !tracked.terminal.shellIntegration?.cwd || tracked.shell === 'sh';
  const stale = since !== undefined && position === undefined;
  const restored = !recording.isComplete && position === undefined;
  return {
    commands,
    cursor,
    ...noteOf(
      !on && notes.off,
      restored && notes.restored,
      stale && notes.stale,
      noIntegration && notes.noIntegration,
      cut && notes.cut,
      mayHaveMissedOutput && notes.empty,
    ),
  };
}

/** One command's state and exit code, with its output from `position` on. */
export async function outcomeOf(
  tracked: Tracked,
  recorder: Recorder,
  execution: Execution,
  position?: number,
): Promise<CommandOutcome> {
  const recording = recorder.of(tracked);
  const { running, exitCode, own, joinedLate } = execution;
  const { cursor } = recording;
  const { lines, cut } = await linesOf(tracked, recording, execution, position);
  const note = noteOf(
    ...execution.notes,
    (cut || lines.length > maxLines) && notes.cut,
    !running && exitCode === undefined && notes.noCode,
    !own && !recorder.on && notes.off,
    joinedLate && !running && lines.length === 0 && position === undefined && notes.empty,
    tracked.terminal.exitStatus && 'The terminal has closed.',
  );
  return {
    exit_code: exitCode ?? null,
    running,
    output: lines.slice(-maxLines).join('\n'),
    cursor,
    ...note,
  };
}

export const unrecordedNote = (recording: Recording): string =>
  recording.isComplete ? 'No command has been recorded in this terminal.' : notes.restored;
