// What a script prints around a command. Termspan's marks are properties (P) of shell integration's sequence
// OSC 633. VS Code and tmux both ignore a property that they do not know.
import { copyOfSlice } from '../../base/text';
import { titleSequence } from '../../system/tty';
import { blank, primer } from '../titles/tab-title';
import type { Script } from './job';

const sequence = (body: string): string => `\x1b]633;${body}\x07`;
const dim = (text: string): string => `\x1b[0;2m${text}\x1b[m`;
const titled = (title: string): string => titleSequence(primer) + titleSequence(title);

/** Stands for the exit code in `closing` and `endReport`. */
export const exitCodeSlot = '\0';

/** When this mark arrives, it proves that the editor is passing on the terminal's output. */
export const readyMark = (id: string): string => sequence(`P;Termspan=ready-${id}`);
/** Comes just before the command. */
export const beginMark = (id: string): string => sequence(`P;Termspan=begin-${id}`);
const endMarkStart = (id: string): string => `\x1b]633;P;Termspan=end-${id}-`;

/**
 * Shell integration's sequences for a prompt, a command line and its start. They make VS Code pass a
 * terminal's output on to extensions, in any shell, and also with shell integration turned off.
 */
export const streamOpening = (line = ''): string => sequence('A') + sequence('B') + line + sequence('C');

export const streamClosing = sequence('D');

/** Shows the user what is about to run. */
export function heading({ display }: Script): string {
  if (!display) return '';
  return `${display.title ? titled(display.title) : ''}\x1b[1m${display.preview}\x1b[m\r\n`;
}

/** Comes before the script waits to be released. */
export function opening({ id, display, isReported }: Script): string {
  const line = `${dim(`begin ${id}`)}\r\n`;
  if (!display) return line;
  return (isReported ? line : streamOpening(line)) + readyMark(id);
}

/** Comes just after the command, and takes the same route as the command's output. */
export function closing({ id }: Script): string {
  return `${endMarkStart(id)}${exitCodeSlot}\x07\r\n${dim(`end ${id} ${exitCodeSlot}`)}\r\n`;
}

/** Tells the editor that the command is over, which makes it pass on the last output at once. */
export function endReport({ display }: Script): string {
  if (!display) return '';
  const title = display.title && (display.keepsTitle ? titled(display.title) : titleSequence(blank));
  return sequence(`D;${exitCodeSlot}`) + (title ?? '');
}

/** Picks a run's output from a terminal's, which may come in pieces of any size. */
export class Frame {
  phase: 'before' | 'inside' | 'after';
  /** The exit code that the end mark carried. */
  exitCode?: number;
  /** The end of the last piece, which may be the start of a mark. It is a copy, because a piece can be 4 MB. */
  private held = '';

  constructor(
    private readonly id: string,
    hasBegun = false,
  ) {
    this.phase = hasBegun ? 'inside' : 'before';
  }

  /** Returns the part of this piece that is the command's output. */
  take(piece: string): string {
    if (this.phase === 'after') return '';
    let text = this.held + piece;
    const begin = beginMark(this.id);
    if (this.phase === 'before') {
      const at = text.indexOf(begin);
      this.held = at === -1 ? copyOfSlice(text.slice(-begin.length)) : '';
      if (at === -1) return '';
      this.phase = 'inside';
      text = text.slice(at + begin.length);
    }
    const end = endMarkStart(this.id);
    const at = text.indexOf(end);
    const afterMark = at === -1 ? '' : text.slice(at + end.length, at + end.length + 16);
    const code = /^(-?\d*)\x07/.exec(afterMark)?.[1];
    if (code !== undefined) {
      this.phase = 'after';
      this.exitCode = code ? Number(code) : undefined;
      return text.slice(0, at);
    }
    const last = at === -1 ? text.lastIndexOf('\x1b') : at;
    const rest = last === -1 || text.length - last > end.length + 16 ? '' : text.slice(last);
    this.held = end.startsWith(rest) || at !== -1 ? copyOfSlice(rest) : '';
    return text.slice(0, text.length - this.held.length);
  }
}
