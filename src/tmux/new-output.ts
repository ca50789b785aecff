import { changedFrom, cursorOf, type Snapshot } from './history';

/**
 * Text that was typed into a pane. These objects are compared by identity, so the same text typed twice
 * counts twice.
 */
export interface Typing {
  text: string;
  at: number;
}

/** A terminal echoes typed text within this time, or not at all. */
const echoMs = 2_000;

export const endsLikePrompt = (text: string): boolean => /[$#%>❯➜→»λ]$/.test(text);

/**
 * Compares successive snapshots of a pane to find what its program has printed since a wait began. The echo
 * of text that send_keys typed does not count as output.
 */
export class NewOutput {
  /** The lines that were passed over as the echo of what was typed. */
  readonly echoes: string[] = [];
  private before: Snapshot;
  /** The part of the last line that is old, and that `take` leaves out when the line grows. */
  private oldStart = '';
  /**
   * The typed text whose echo has already been seen after a prompt. A later line with that text is real
   * output.
   */
  private echoed?: Typing;

  /**
   * `entry` is the pane at the start of the wait, and `typing` is what was last typed into it. Set
   * `isLastLineOld` if the last line already matches, so that only what is added to it counts as new.
   */
  constructor(
    private readonly entry: Snapshot,
    isLastLineOld: boolean,
    typing: Typing | undefined,
  ) {
    this.before = entry;
    const last = entry.lines.at(-1) ?? '';
    if (isLastLineOld || (entry.isAtLineStart && fillsItsRows(last, entry))) this.oldStart = last;
    const shown = typing && screenOf(entry).findLast((line) => line.endsWith(typing.text));
    // If the text follows the same prompt that the pane shows now, it may be the echo of an earlier command,
    // and this one's echo may still come.
    if (shown && shown !== typing.text && (shown === last || !shown.startsWith(last))) this.echoed = typing;
  }

  /** Returns the lines that are new since the previous snapshot. */
  take(now: Snapshot, typing: Typing | undefined): string[] {
    const { before } = this;
    const { lines, isLastLineKept } = changedLines(before, now);
    this.before = now;
    if (lines.length === 0) return [];
    const last = before.lines.at(-1) ?? '';
    const hasGrown = !isLastLineKept && lines[0]?.startsWith(last) === true;
    const typed = typing && typing !== this.echoed && typing.text ? typing : undefined;
    const atCursor =
      typed && hasGrown && before.at - typed.at < echoMs && echoAtCursor(lines[0] ?? '', before, typed.text);
    const echo = atCursor || (typed && echoOfTypedAhead(lines, now, before, typed.text));
    if (echo) {
      this.echoed = typing;
      this.echoes.push(echo);
    }
    let oldStart = hasGrown ? this.oldStart : '';
    // tmux has joined the first line of output to the echo, so the echo is cut off that line.
    if (atCursor && fillsItsRows(atCursor, now)) oldStart = atCursor;
    this.oldStart = lines.length === 1 ? oldStart : '';
    const echoAt = echo ? lines.indexOf(echo) : -1;
    return lines.flatMap((line, at) => {
      if (at === echoAt) return [];
      return at === 0 && oldStart ? line.slice(oldStart.length) || [] : line;
    });
  }

  /** The pane's lines, from the line that its cursor was on when the wait began. */
  get all(): string[] {
    const { from, isLastLineKept } = changedFrom(cursorOf(this.entry), this.before);
    const wasInLine = isLastLineKept && !this.entry.isAtLineStart && from > 0;
    return this.before.lines.slice(wasInLine ? from - 1 : from);
  }
}

const screenOf = ({ lines, height }: Snapshot): string[] => lines.slice(-height);

/**
 * Whether a line ends exactly at the pane's right edge. tmux's capture joins such a line with the next one.
 */
const fillsItsRows = (line: string, { width }: Snapshot): boolean => line.length % width === 0;

/**
 * Looks for the echo of `typed` exactly where the cursor was, with nothing after it on its row. Returns the
 * line up to the end of that echo.
 */
function echoAtCursor(line: string, before: Snapshot, typed: string): string | undefined {
  const { length } = before.lines.at(-1) ?? '';
  const at = line.indexOf(typed, length - typed.length);
  const echo = line.slice(0, at + typed.length);
  const isAtCursor = at !== -1 && line.slice(length, at).trim() === '';
  return isAtCursor && (echo === line || fillsItsRows(echo, before)) ? echo : undefined;
}

/**
 * Looks for the echo of text that was typed while the shell was starting or busy. Such text first stands
 * alone on a line, or is not shown at all, and the shell then shows it again after its next prompt.
 */
function echoOfTypedAhead(
  lines: string[],
  now: Snapshot,
  before: Snapshot,
  typed: string,
): string | undefined {
  if (before.lines.length > 0 && !screenOf(now).includes(typed) && !screenOf(before).includes(typed))
    return undefined;
  return lines.find(
    (line) => line.endsWith(` ${typed}`) && endsLikePrompt(line.slice(0, -typed.length).trimEnd()),
  );
}

/**
 * The lines of `now` that `before` did not have. If the old position cannot be found, lines are compared by
 * their content.
 */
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
