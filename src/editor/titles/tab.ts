import * as vscode from 'vscode';
import { withoutIcons } from '../escapes';
import type { Tracked } from '../terminals';
import { until } from '../../tools/ports/until';
import type { Pins } from './pins';
import { showsSequences, writeSequence } from './sequences';

export interface Wish {
  text: string;
  /** Goes before the text, on a tab that is not pinned. */
  mark?: string;
  /** A pin is for good, so only a title that somebody chose has this. It says whether it is still current. */
  mayPin?: () => Promise<boolean>;
}

/** A busy editor can be slow to echo a title, and a pin cannot be taken back. */
const echoMs = 1_200;
const pauseMs = 400;
/** The editor has no event for a changed name, so a fresh title is looked at a few more times. */
const lookAgainMs = [300, 1_000, 3_000, 10_000];

/** A stalled window would pass for one that ignores titles, so it gets a last chance once it answers again. */
async function caughtUp(echoed: () => boolean): Promise<boolean> {
  await vscode.commands.executeCommand('noop');
  return until(echoed, pauseMs);
}

/** One terminal's tab, and the ladder that gets a title onto it: its tty first, then a pin. */
export class Tab {
  private wish?: Wish;
  private pinned = false;
  /** The sequence that was last seen to show. */
  private showing?: string;
  /** The last few sequences that were written. */
  private written: string[] = [];
  private contested = false;
  /** A text that got onto the tab by a pin, or that the user's own name has replaced. It is not pinned again. */
  private settled?: string;
  private work: Promise<unknown> = Promise.resolve();
  private next?: Promise<boolean>;
  private timer?: NodeJS.Timeout;
  private answer?: NodeJS.Timeout;

  constructor(
    private readonly tracked: Tracked,
    private readonly pins: Pins,
  ) {}

  /** Resolves to whether the tab shows it. With no wish, an unpinned tab gets its ordinary name back. */
  async show(wish: Wish | undefined): Promise<boolean> {
    const previous = this.wish?.text;
    const changed = wish?.text !== this.wish?.text || wish?.mark !== this.wish?.mark;
    this.wish = wish;
    if (!wish) this.contested = false;
    if (wish?.text !== previous) this.settled = undefined;
    const shown = await this.check();
    if (changed && wish && !this.pinned) this.lookAgain(0);
    return shown && this.wish?.text === wish?.text;
  }

  /** Climbs the ladder if the tab is not as wished. Calls that pile up share one climb. */
  check(): Promise<boolean> {
    this.next ??= this.work.then(() => {
      this.next = undefined;
      return this.climb();
    });
    this.work = this.next.catch(() => undefined);
    return this.next;
  }

  wrote(title: string): boolean {
    return this.written.includes(title) || title === ' ';
  }

  /** The program in the terminal has written a title of its own. */
  disturbed(): void {
    if (!this.wish || this.pinned || (this.answer && this.wish.mayPin)) return;
    // A title that cannot be pinned waits for a pause, rather than flicker against the program's.
    clearTimeout(this.answer);
    this.answer = setTimeout(() => {
      this.answer = undefined;
      void this.check();
    }, pauseMs);
  }

  dispose(): void {
    clearTimeout(this.timer);
    clearTimeout(this.answer);
    this.wish = undefined;
  }

  private async climb(): Promise<boolean> {
    const { wish } = this;
    const { terminal, tty } = this.tracked;
    if (!wish) {
      // The editor ignores an empty title, but trims a blank one to nothing.
      if (tty && this.written.length > 0) writeSequence(tty, ' ');
      this.written = [];
      this.showing = undefined;
      return true;
    }
    const name = withoutIcons(wish.text);
    const sequence = wish.mark ? `${wish.mark} ${name}` : name;
    if (this.settled === name) return terminal.name.includes(name);
    const [before, displaced] = [
      terminal.name,
      this.showing !== undefined && !terminal.name.includes(this.showing),
    ];
    this.contested ||= displaced;
    let shown = this.showing === sequence && terminal.name.includes(sequence);
    if (!shown && tty && !this.pinned && showsSequences() && writeSequence(tty, sequence)) {
      // After a reload the tab may show this very sequence already.
      const restored = this.written.length === 0 && this.tracked.restored && before.includes(sequence);
      this.written = [...this.written.slice(-3), sequence];
      // The setting may put other things around the sequence.
      const echoed = (): boolean =>
        terminal.name === sequence || (terminal.name !== before && terminal.name.includes(sequence));
      shown = restored || (await until(echoed, echoMs)) || (await caughtUp(echoed));
      // A name that came by itself, and that no sequence moves, is the user's.
      if (!shown && displaced && terminal.name === before) this.settled = name;
    }
    this.showing = shown ? sequence : undefined;
    if (shown && !this.contested) return true;
    if (!shown && terminal.name === name) return true;
    if (this.settled === name || !(await wish.mayPin?.())) return shown;
    const pinned = await this.pins.pin(terminal, () => (this.wish?.text === wish.text ? name : undefined));
    if (pinned === undefined) return shown;
    this.pinned = true;
    this.settled = name;
    this.showing = undefined;
    return true;
  }

  private lookAgain(step: number): void {
    clearTimeout(this.timer);
    const ms = lookAgainMs[step];
    this.timer = undefined;
    if (ms === undefined) return;
    this.timer = setTimeout(() => {
      if (this.showing !== undefined) void this.check();
      this.lookAgain(step + 1);
    }, ms);
  }
}
