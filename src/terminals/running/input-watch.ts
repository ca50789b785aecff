import type { Clock } from '../../base/clock';
import { plainLine, shorten, withoutEscapes } from '../../base/text';
import type { ProcessTable } from '../../system/processes/table';
import type { TtyModes, TtyProbe } from '../../system/tty-state';

export type AwaitedInput = 'answer' | 'password';

/** How much of the output's end tells what a command asks. */
export const tailBytes = 4_096;
/** A command must have printed nothing for this long before it can count as waiting. */
const quietMs = 700;
const pollMs = 400;
const maxProcesses = 50;

const passwordPrompt = /\b(pass(word|phrase|code)|PIN)\b.*[:?›]\s*$/i;
/** A default answer in brackets may follow the question. */
const promptEnd = /([?:>›$#]|[?:] [[(][^\n]{0,60}[\])]|[[(]\s*y(es)?\s*\/\s*no?\b[^\n]{0,20}[\])])\s*$/i;
/**
 * The stricter pattern for systems where only the text can tell. A colon is not enough, since "Downloading:"
 * has one too.
 */
const plainQuestion =
  /(\?|[?:] \([^\n]{0,60}\) |[[(]\s*y(es)?\s*\/\s*no?\b[^\n]{0,20}[\])]:?|^\s*(enter|press|type|choose|select)\b.*|(name|login|e-?mail)\b.*: )\s*$/i;
/** How the usual prompt libraries begin a question, or point at a choice. */
const menuLine = /^\s*[?◆❯] /m;

/** Whether this output has turned to the alternate screen, and not back. */
export function endsFullScreen(output: string): boolean {
  return output.lastIndexOf('\x1b[?1049h') > output.lastIndexOf('\x1b[?1049l');
}

/** What the user is told when a command asks for a password. */
export function passwordAlert(command: string): string {
  return `"${shorten(plainLine(command), 80)}" asks for a password.`;
}

/** Tells when a running command waits for the keyboard, as opposed to being slow. */
export class InputWatch {
  private seen?: { position: number; at: number };
  private polledAt = -Infinity;
  private verdict?: AwaitedInput;
  /** The tty's modes. Reading them starts a process, so they are cached until there is more output. */
  private modes?: Promise<TtyModes | undefined>;

  constructor(
    /** The terminal's own process. */
    private readonly shell: { pid: number; tty?: string },
    private readonly parts: { processes: ProcessTable; probe: TtyProbe; clock: Clock },
  ) {}

  /**
   * What the command waits for, if anything. `position` grows with the output, and `tail` gives the output's
   * end. Frequent calls are cheap, because the system is asked at most once in `pollMs`.
   */
  async check(position: number, tail: () => string): Promise<AwaitedInput | undefined> {
    const now = this.parts.clock.now();
    if (position !== this.seen?.position) {
      this.seen = { position, at: now };
      this.verdict = undefined;
      this.modes = undefined;
    }
    if (now - this.seen.at < quietMs || now - this.polledAt < pollMs) return this.verdict;
    this.polledAt = now;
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

    if (tty !== undefined) this.modes ??= probe.modes(tty);
    const modes = tty === undefined ? undefined : await this.modes;
    const isRaw = modes?.byLines === false;
    // A reader alone proves nothing, since a server may keep a thread reading. There must also be a prompt, or
    // a main thread that is blocked in the read.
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
    // The loop also visits the children that it appends to `found`.
    for (const { pid, group } of found) {
      if (group === root?.foreground && (await probe.waitOf(pid)) === wanted) return true;
      if (found.length < maxProcesses) found.push(...(await processes.children(pid)));
    }
    return false;
  }
}
