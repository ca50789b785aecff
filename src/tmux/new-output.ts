import { changedFrom, cursorOf, type Snapshot } from './history';

/** Text that was typed into a pane. Each typing is another object. */
export interface Typing {
  text: string;
  at: number;
}

/** An echo comes at once, or not at all. */
const echoMs = 2_000;

/** Tells, from one look at a pane to the next, what its program has printed since a wait began. */
export class NewOutput {
  private before: Snapshot;
  /** How much of the last line is not output: it was there at the start, or is the echo of what was typed. */
  private oldLength: number;
  /** What was typed, while its echo may yet come. */
  private awaitedEcho?: string;

  /** `isLastLineOld` keeps what the last line holds now from being given again when more is added to it. */
  constructor(
    private readonly entry: Snapshot,
    isLastLineOld: boolean,
    private typing: Typing | undefined,
    time: number,
  ) {
    this.before = entry;
    const last = entry.lines.at(-1) ?? '';
    // tmux joins a line that exactly fills its row with the next one.
    this.oldLength = isLastLineOld || entry.isAtLineStart ? last.length : 0;
    const echoed = typing && entry.lines.slice(-entry.height).findLast((line) => line.includes(typing.text));
    // An echo at the same prompt as now may be that of an earlier command.
    const isEchoed = echoed !== undefined && (echoed === last || !echoed.startsWith(last));
    if (typing && time - typing.at < echoMs && !isEchoed) this.awaitedEcho = typing.text;
  }

  /** The lines that are new since the last look. `typing` is what was last typed into the pane. */
  take(now: Snapshot, typing: Typing | undefined): string[] {
    if (typing !== this.typing) this.awaitedEcho = typing?.text;
    this.typing = typing;
    const last = this.before.lines.at(-1) ?? '';
    const { lines, isLastLineKept } = changedLines(this.before, now);
    this.before = now;
    const [first, ...others] = lines;
    if (first === undefined) return [];
    const hasGrown = !isLastLineKept && first.startsWith(last);
    const echoEnd = hasGrown ? endOfEcho(first, last, this.awaitedEcho) : undefined;
    const oldLength = echoEnd ?? (hasGrown ? this.oldLength : 0);
    const isStillOnThatLine = hasGrown && others.length === 0;
    this.oldLength = isStillOnThatLine ? oldLength : 0;
    if (echoEnd !== undefined || !isStillOnThatLine) this.awaitedEcho = undefined;
    return oldLength > 0 && oldLength >= first.length ? others : [first.slice(oldLength), ...others];
  }

  /** The pane's lines from the one that its cursor was on at the start. */
  get all(): string[] {
    const { from, isLastLineKept } = changedFrom(cursorOf(this.entry), this.before);
    const wasInLine = isLastLineKept && !this.entry.isAtLineStart && from > 0;
    return this.before.lines.slice(wasInLine ? from - 1 : from);
  }
}

/** An echo stands right where the cursor was. The same words anywhere else are the program's own. */
function endOfEcho(line: string, before: string, typed: string | undefined): number | undefined {
  if (!typed) return undefined;
  const at = line.indexOf(typed, before.length - typed.length);
  return at !== -1 && line.slice(before.length, at).trim() === '' ? at + typed.length : undefined;
}

/** The lines of `now` that `before` did not have. Where the place was lost, that goes by their content. */
function changedLines(before: Snapshot, now: Snapshot): { lines: string[]; isLastLineKept: boolean } {
  const { from, missed, isLastLineKept } = changedFrom(cursorOf(before), now);
  const old = new Set(missed ? before.lines : []);
  const grew = now.lines.length - before.lines.length;
  // A line that is redrawn in place does not make the lines below it new.
  const redrawn = (line: string, at: number): boolean =>
    !missed && !now.trimmed && grew >= 0 && before.lines[from + at] === line;
  return {
    lines: now.lines.slice(from).filter((line, at) => !old.has(line) && !redrawn(line, at)),
    isLastLineKept,
  };
}
