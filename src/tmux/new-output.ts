import { changedFrom, cursorOf, type Snapshot } from './history';

/** Text that was typed into a pane. Each typing is another object. */
export interface Typing {
  text: string;
  at: number;
}

/** An echo comes at once, or not at all. */
const echoMs = 2_000;

export const endsLikePrompt = (text: string): boolean => /[$#%>❯➜→»λ]$/.test(text);

/** Tells, from one look at a pane to the next, what its program has printed since a wait began. */
export class NewOutput {
  /** The lines that were passed over as the echo of what was typed. */
  readonly echoes: string[] = [];
  private before: Snapshot;
  /** The start of the last line, if that is not to be given again when more is added to it. */
  private oldStart = '';
  /** Its echo has been seen behind a prompt, so no other line can be one. */
  private echoed?: Typing;

  /** `typing` is what was last typed into the pane. `isLastLineOld` is for a last line that has matched already. */
  constructor(
    private readonly entry: Snapshot,
    isLastLineOld: boolean,
    typing: Typing | undefined,
  ) {
    this.before = entry;
    const last = entry.lines.at(-1) ?? '';
    if (isLastLineOld || (entry.isAtLineStart && fillsItsRows(last, entry))) this.oldStart = last;
    const shown = typing && screenOf(entry).findLast((line) => line.endsWith(typing.text));
    // An echo behind the prompt that is there now may be that of an earlier command.
    if (shown && shown !== typing.text && (shown === last || !shown.startsWith(last))) this.echoed = typing;
  }

  /** The lines that are new since the last look. */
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
    const isJoined = atCursor && fillsItsRows(atCursor, now);
    const oldStart = isJoined ? atCursor : hasGrown ? this.oldStart : '';
    this.oldStart = lines.length === 1 ? oldStart : '';
    const echoAt = echo ? lines.indexOf(echo) : -1;
    return lines.flatMap((line, at) => {
      if (at === echoAt) return [];
      return at === 0 && oldStart ? line.slice(oldStart.length) || [] : line;
    });
  }

  /** The pane's lines from the one that its cursor was on at the start. */
  get all(): string[] {
    const { from, isLastLineKept } = changedFrom(cursorOf(this.entry), this.before);
    const wasInLine = isLastLineKept && !this.entry.isAtLineStart && from > 0;
    return this.before.lines.slice(wasInLine ? from - 1 : from);
  }
}

const screenOf = ({ lines, height }: Snapshot): string[] => lines.slice(-height);

/** tmux joins such a line with the next one. */
const fillsItsRows = (line: string, { width }: Snapshot): boolean => line.length % width === 0;

/** The line up to the end of an echo that stands right where the cursor was, with nothing behind it on its row. */
function echoAtCursor(line: string, before: Snapshot, typed: string): string | undefined {
  const { length } = before.lines.at(-1) ?? '';
  const at = line.indexOf(typed, length - typed.length);
  const echo = line.slice(0, at + typed.length);
  const isAtCursor = at !== -1 && line.slice(length, at).trim() === '';
  return isAtCursor && (echo === line || fillsItsRows(echo, before)) ? echo : undefined;
}

/**
 * Text that is typed while a shell starts or is busy stands alone on a line, or is not shown at all. The shell shows
 * it again behind its next prompt.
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
