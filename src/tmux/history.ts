// Takes snapshots of a pane's text, and finds a place in that text again after more has been printed.
import { randomWord } from './records';
import type { Tmux } from './tmux';

/** All that a pane holds, as unwrapped lines, which a resize does not change. */
export interface Snapshot {
  pane: string;
  /**
   * The pids of the server and of the pane's process. They tell this pane from a later one with the same id.
   */
  pids: string;
  /** When the snapshot was taken. */
  at: number;
  lines: string[];
  /** With `looksBehind`: the lines that the pane will hold again once its full-screen program has ended. */
  linesBehind?: string[];
  /** The spaces that `lines` leaves off the last line, as after a prompt. */
  lastSpaces: string;
  height: number;
  width: number;
  historySize: number;
  /** The cursor is in the first column. */
  isAtLineStart: boolean;
  /** History is full enough to have lost lines from its top. */
  trimmed: boolean;
  dead: boolean;
  alternate: boolean;
}

/**
 * A place in a pane's output. Line numbers shift as tmux trims the history, so the place is recognised by the
 * hashes of the last lines before it.
 */
export interface Cursor {
  pane: string;
  pids: string;
  /** Where the hashed lines began. They can only have moved up since. */
  start: number;
  hashes: string[];
}

/** How many lines in a row must match before a cursor's place counts as found. */
const anchorLines = 8;
const maxHashes = 208;
/** Stands for the pid of a dead pane, which versions of tmux after 3.7c no longer report. */
const noProcess = '0';

/** The lines of a capture, less the blank rows at the bottom of the screen. */
export function linesOf(capture: string): string[] {
  const lines = capture.split('\n').map((line) => line.trimEnd());
  while (lines.at(-1) === '') lines.pop();
  return lines;
}

export async function snapshot(tmux: Tmux, pane: string, { looksBehind = false } = {}): Promise<Snapshot> {
  const fields = [
    'pid',
    'pane_pid',
    'pane_height',
    'pane_width',
    'cursor_x',
    'history_size',
    'history_limit',
    'pane_dead',
    'alternate_on',
  ] as const;
  const capture = ['capture-pane', '-p', '-J', '-t', pane];
  const word = randomWord();
  const mark = ['display-message', '-p', word];
  // -a gives the screen that a full-screen program has covered.
  const screens = looksBehind ? [mark, capture, mark, [...capture, '-aq']] : [];
  const state = await tmux.show(pane, fields, { after: [[...capture, '-S', '-'], ...screens] });
  const [all = '', screen = '', covered = ''] = state.rest.split(`${word}\n`);
  return {
    pane,
    pids: `${state.pid}.${state.pane_pid || noProcess}`,
    at: Date.now(),
    lines: linesOf(all),
    linesBehind:
      looksBehind && state.alternate_on === '1' ? linesOf(all.slice(0, -screen.length) + covered) : undefined,
    lastSpaces: /^ */.exec(all.slice(all.trimEnd().length))?.[0] ?? '',
    height: Number(state.pane_height),
    width: Number(state.pane_width),
    historySize: Number(state.history_size),
    isAtLineStart: state.cursor_x === '0',
    // tmux drops a tenth of a full history at a time.
    trimmed: Number(state.history_size) >= Math.floor(Number(state.history_limit) * 0.9),
    dead: state.pane_dead === '1',
    alternate: state.alternate_on === '1',
  };
}

/** Whether the pane's process, or the server on the socket, has been replaced since `pids` was recorded. */
export function wasRestarted(pids: string, now: Snapshot): boolean {
  return now.pids !== pids && now.pids !== pids.replace(/\d+$/, noProcess);
}

/**
 * Whether the pane's history was cleared between two snapshots. A shorter history alone does not prove that:
 * a resize also moves lines out of it, and a full history drops its oldest lines.
 */
export function wasCleared(before: Snapshot, now: Snapshot): boolean {
  const isResized = now.height !== before.height || now.width !== before.width;
  return now.historySize < before.historySize && !now.trimmed && !isResized;
}

export function cursorOf({ pane, pids, lines, height }: Snapshot): Cursor {
  const start = Math.max(0, lines.length - Math.min(height + anchorLines, maxHashes));
  return { pane, pids, start, hashes: lines.slice(start).map(hashOf) };
}

/** The index of the first line that is new or changed since `cursor`, and whether some may have been lost. */
export function changedFrom(
  { start, hashes }: Cursor,
  { lines, trimmed }: Snapshot,
): { from: number; missed: boolean; isLastLineKept: boolean } {
  const now = lines.slice(0, start + hashes.length).map(hashOf);
  const matchingLinesAt = (at: number): number => {
    const differs = hashes.findIndex((hash, offset) => hash !== now[at + offset]);
    return differs === -1 ? hashes.length : differs;
  };
  const found = (at: number, run: number, missed: boolean): ReturnType<typeof changedFrom> => ({
    from: at + run,
    missed,
    isLastLineKept: run === hashes.length,
  });
  // The cursor's last line need not match, because the program may still have been writing it.
  const needed = Math.min(anchorLines, Math.max(hashes.length - 1, trimmed ? 1 : 0));
  if (!trimmed && matchingLinesAt(start) >= needed) return found(start, matchingLinesAt(start), false);
  const places = Array.from({ length: start + 1 }, (_, at) => ({ at, run: matchingLinesAt(at) })).filter(
    ({ run }) => run >= needed,
  );
  const whole = places.filter(({ run }) => run >= hashes.length - 1);
  const likely = whole.length > 0 ? whole : places;
  const last = likely.at(-1);
  return last ? found(last.at, last.run, likely.length > 1) : found(0, 0, true);
}

export function encodeCursor({ pane, pids, start, hashes }: Cursor): string {
  return `v1:${pane}:${pids}:${start}:${hashes.join('')}`;
}

export function decodeCursor(text: string): Cursor {
  const [, pane, pids = '', start, hashes = ''] =
    /^v1:(%\d+):(\d+\.\d+):(\d{1,7}):((?:[\w-]{4})*)$/.exec(text) ?? [];
  if (!pane)
    throw new Error('This is not a cursor from capture_since. Call it with no cursor to start over.');
  return { pane, pids, start: Number(start), hashes: hashes.match(/.{4}/g) ?? [] };
}

/** 24 bits of FNV-1a, in four characters. A cursor passes through a model, so it is kept short. */
function hashOf(line: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < line.length; at++) hash = Math.imul(hash ^ line.charCodeAt(at), 0x01000193);
  return Buffer.from([hash >> 24, hash >> 16, (hash >> 8) ^ hash]).toString('base64url');
}
