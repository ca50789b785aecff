// What a script prints around a command. The editor and tmux both ignore a property that they do not know.
import { primer } from '../titles/tab-title';
import type { Script } from './job';

const sequence = (body: string): string => `\x1b]633;${body}\x07`;
const dim = (text: string): string => `\x1b[0;2m${text}\x1b[m`;
const titled = (title: string): string => `\x1b]2;${primer}\x07\x1b]2;${title}\x07`;

/** Stands for the exit code in `closing` and `farewell`. */
export const codeHere = '\0';

/** Its arrival proves that the editor passes the terminal's output on. */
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

/** Comes just after the command, by the same way as its output. */
export function closing({ id }: Script): string {
  return `${endMarkStart(id)}${codeHere}\x07\r\n${dim(`end ${id} ${codeHere}`)}\r\n`;
}

/** Tells the editor that the command is over, which makes it pass on the last output at once. */
export function farewell({ display }: Script): string {
  if (!display) return '';
  // The editor ignores an empty title, but trims a blank one to nothing.
  const title = display.title && (display.keepsTitle ? titled(display.title) : '\x1b]2; \x07');
  return sequence(`D;${codeHere}`) + (title ?? '');
}

/** Picks a run's output from a terminal's, which may come in pieces of any size. */
export class Frame {
  phase: 'before' | 'inside' | 'after';
  /** What the end mark says. */
  exitCode?: number;
  /** The end of the last piece, which may be the start of a mark. */
  private held = '';

  constructor(
    private readonly id: string,
    hasBegun = false,
  ) {
    this.phase = hasBegun ? 'inside' : 'before';
  }

  take(piece: string): string {
    if (this.phase === 'after') return '';
    let text = this.held + piece;
    const begin = beginMark(this.id);
    if (this.phase === 'before') {
      const at = text.indexOf(begin);
      this.held = at === -1 ? copyOf(text.slice(-begin.length)) : '';
      if (at === -1) return '';
      this.phase = 'inside';
      text = text.slice(at + begin.length);
    }
    const end = endMarkStart(this.id);
    const at = text.indexOf(end);
    const [, code] =
      (at !== -1 && /^(-?\d*)\x07/.exec(text.slice(at + end.length, at + end.length + 16))) || [];
    if (code !== undefined) {
      this.phase = 'after';
      this.exitCode = code ? Number(code) : undefined;
      return text.slice(0, at);
    }
    const last = at === -1 ? text.lastIndexOf('\x1b') : at;
    const rest = last === -1 || text.length - last > end.length + 16 ? '' : text.slice(last);
    this.held = end.startsWith(rest) || at !== -1 ? copyOf(rest) : '';
    return text.slice(0, text.length - this.held.length);
  }
}

/** A slice would keep its whole piece, which can be 4 MB, in memory. */
const copyOf = (text: string): string => String(Buffer.from(text));
