import type { Disposable } from '../../base/events';
import type { Terminals, Tracked } from '../terminals';
import { blank, primer } from './tab-title';

const checkMs = 500;
/** How often a title is written again without appearing, before the tab is left as it is. */
const maxTries = 3;

export interface CommandTitlesParts {
  terminals: Terminals;
  titleOf(tracked: Tracked): string | undefined;
  /** Whether the tab has the title of an agent or of a tool call, which comes before the command's title. */
  isTaken(tracked: Tracked): boolean;
  isLeftToUser(tracked: Tracked): boolean;
  hasOrdinaryName(tracked: Tracked): Promise<boolean>;
  write(tracked: Tracked, titles: string[]): Promise<boolean>;
}

/**
 * Puts a command's title back on a tab that has fallen back to its shell's name. The command's script prints
 * the title, but VS Code 1.139 drops it whenever it finds a shell in the foreground, and it checks five times a
 * second. A title that the command itself sets is left alone.
 */
export class CommandTitles implements Disposable {
  private readonly watched = new Map<Tracked, { tries: number; written?: string }>();
  private timer?: Disposable;

  constructor(private readonly parts: CommandTitlesParts) {}

  /** Looks after this tab for as long as a command gives it a title. */
  watch(tracked: Tracked): void {
    this.watched.set(tracked, Object.assign(this.watched.get(tracked) ?? {}, { tries: 0 }));
    this.schedule();
  }

  dispose(): void {
    this.watched.clear();
    this.timer?.dispose();
  }

  private schedule(): void {
    if (this.watched.size === 0) return;
    this.timer ??= this.parts.terminals.pace.after(checkMs, () => {
      void Promise.allSettled([...this.watched.keys()].map((tracked) => this.check(tracked))).then(() => {
        this.timer = undefined;
        this.schedule();
      });
    });
  }

  private async check(tracked: Tracked): Promise<void> {
    const { parts } = this;
    const tab = this.watched.get(tracked);
    const isOpen = parts.terminals.of(tracked.terminal) === tracked;
    if (!tab || !isOpen || parts.isLeftToUser(tracked)) {
      this.watched.delete(tracked);
      return;
    }
    const title = parts.titleOf(tracked);
    // Our write may have arrived just after the script printed another title or cleared this one, and so be out
    // of date.
    const showsOurs = tracked.terminal.name === tab.written;
    if (title === undefined) {
      this.watched.delete(tracked);
      if (showsOurs && !parts.isTaken(tracked)) await parts.write(tracked, [blank]);
    } else if (tracked.terminal.name === title || parts.isTaken(tracked)) {
      tab.tries = 0;
    } else if (tab.tries < maxTries && (showsOurs || (await parts.hasOrdinaryName(tracked)))) {
      if (parts.isTaken(tracked) || parts.titleOf(tracked) !== title) return;
      tab.tries++;
      tab.written = title;
      await parts.write(tracked, [primer, title]);
    }
  }
}
