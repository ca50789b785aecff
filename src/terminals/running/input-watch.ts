import type { Clock } from '../../base/clock';
import { plainLine, shorten, withoutEscapes } from '../../base/text';
import type { ProcessTable } from '../../system/processes/table';
import type { TtyModes, TtyProbe } from '../../system/tty-state';

export type AwaitedInput = 'answer' | 'password';

/** How much of the output's end tells what a command asks. */
export const tailBytes = 4_096;
const quietMs = 700;
const lookMs = 400;
const maxProcesses = 50;

const passwordPrompt = /\b(pass(word|phrase|code)|PIN)\b.*[:?›]\s*$/i;
/** A default answer in brackets may follow the question. */
const promptEnd = /([?:>›$#]|[?:] [[(][^\n]{0,60}[\])]|[[(]\s*y(es)?\s*\/\s*no?\b[^\n]{0,20}[\])])\s*$/i;
/** Where only the text can tell, it has to be more than a colon, which ends "Downloading:" too. */
const plainQuestion =
  /(\?|[?:] \([^\n]{0,60}\) |[[(]\s*y(es)?\s*\/\s*no?\b[^\n]{0,20}[\])]:?|^\s*(enter|press|type|choose|select)\b.*|(name|login|e-?mail)\b.*: )\s*$/i;
/** How the usual prompt libraries begin a question, or point at a choice. */
const menuLine = /^\s*[?◆❯] /m;

/** Whether this output has turned to the alternate screen, and not back. */
export function endsFullScreen(output: string): boolean {
  return output.lastIndexOf('\x1b[?1049h') > output.lastIndexOf('\x1b[?1049l');
}

/** What the user is told when a command asks for a password. */
export function passwordCall(command: string): string {
  return `"${shorten(plainLine(command), 80)}" asks for a password.`;
}

/** Tells when a running command waits for the keyboard, as opposed to being slow. */
export class InputWatch {
  private seen?: { position: number; at: number };
  private lookedAt = -Infinity;
  private verdict?: AwaitedInput;
  /** Asking for them starts a process, so they are kept until there is more output. */
  private modes?: Promise<TtyModes | undefined>;

  constructor(
    /** The terminal's own process. */
    private readonly shell: { pid: number; tty?: string },
    private readonly parts: { processes: ProcessTable; probe: TtyProbe; clock: Clock },
  ) {}

  /** `position` grows with the output, and `tail` gives its end. It may be called as often as is handy. */
  async check(position: number, tail: () => string): Promise<AwaitedInput | undefined> {
    const now = this.parts.clock.now();
    if (position !== this.seen?.position) {
      this.seen = { position, at: now };
      this.verdict = undefined;
      this.modes = undefined;
    }
    if (now - this.seen.at < quietMs || now - this.lookedAt < lookMs) return this.verdict;
    this.lookedAt = now;
    this.verdict = await this.judge(tail()).catch(() => undefined);
    return this.verdict;
  }

  private async judge(tail: string): Promise<AwaitedInput | undefined> {
    const { probe } = this.parts;
    const { tty } = this.shell;
    const lines = withoutEscapes(tail).split('\n');
    const line =
      lines
        .at(-1)
        ?.split('\r')
        .findLast((part) => part.trim()) ?? '';
    const hasReader = tty === undefined ? undefined : probe.hasReader(tty);
    const isFullScreen = endsFullScreen(tail);
    const hasMenu = menuLine.test(lines.slice(-15).join('\n'));
    if (hasReader === false && !line && !isFullScreen && !hasMenu) return undefined;

    const modes = tty === undefined ? undefined : await (this.modes ??= probe.modes(tty));
    const isRaw = modes?.byLines === false;
    // A server may keep a thread reading, but it does not stop there or leave a prompt.
    const reads =
      hasReader && (line !== '' || promptEnd.test(lines.at(-2) ?? '') || (await this.waitsIn('read')));
    const isAsking =
      reads ||
      (isRaw && (isFullScreen || hasMenu || promptEnd.test(line))) ||
      (hasReader === false && promptEnd.test(line) && (await this.waitsIn('poll'))) ||
      (hasReader === undefined && (plainQuestion.test(line) || passwordPrompt.test(line)));
    const hidesLine = modes?.byLines === true && !modes.echoes;
    if (hidesLine && (isAsking || (hasReader === undefined && line))) return 'password';
    if (!isAsking) return undefined;
    return passwordPrompt.test(line) ? 'password' : 'answer';
  }

  /** Whether a process in the terminal's foreground waits in this way. */
  private async waitsIn(wanted: 'read' | 'poll'): Promise<boolean> {
    const { processes, probe } = this.parts;
    const root = await processes.get(this.shell.pid);
    const found = root ? [root] : [];
    // The loop takes in the processes that are added on the way.
    for (const { pid, group } of found) {
      if (group === root?.foreground && (await probe.waitOf(pid)) === wanted) return true;
      if (found.length < maxProcesses) found.push(...(await processes.children(pid)));
    }
    return false;
  }
}
