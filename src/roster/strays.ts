import type { Clock } from '../base/clock';
import { type Disposable, disposeAll } from '../base/events';
import type { OtherWindows } from './inbox';
import { isDetached } from './record';
import type { Roster } from './roster';

/** A window that reloads is back within this time, and loads its own rows again. */
export const reloadGraceMs = 10_000;

export function isListedIn(others: OtherWindows, key: string): boolean {
  return others.list().some(({ cards }) => cards.some((card) => card.key === key));
}

/** Sees to it that an agent in a detached tmux session belongs to exactly one window, also after its own has closed. */
export class Strays implements Disposable {
  private readonly subscriptions: Disposable[];
  private windows: number[] = [];
  private timer?: Disposable;

  constructor(
    private readonly roster: Roster,
    private readonly others: OtherWindows,
    private readonly clock: Clock,
    private readonly pid = process.pid,
  ) {
    this.subscriptions = [
      others.onDidChange(() => this.othersChanged()),
      roster.onDidChange(() => queueMicrotask(() => this.giveWay())),
    ];
  }

  async adopt(): Promise<void> {
    await this.others.heardFromAll();
    await this.roster.adopt().catch(() => undefined);
  }

  dispose(): void {
    disposeAll([this.timer, ...this.subscriptions]);
  }

  private othersChanged(): void {
    const before = this.windows;
    this.windows = this.others.list().map(({ pid }) => pid);
    if (before.some((pid) => !this.windows.includes(pid))) {
      this.timer?.dispose();
      this.timer = this.clock.after(reloadGraceMs, () => {
        void this.adopt();
      });
    }
    this.giveWay();
  }

  /**
   * Hands over each detached agent that another window has a better claim to. A window that shows the agent in a tab
   * wins. Between two that do not, the lower pid wins.
   */
  private giveWay(): void {
    for (const { key } of this.roster.all().filter(isDetached)) {
      const hasRival = this.others
        .list()
        .some(({ pid, cards }) =>
          cards.some((card) => card.key === key && (card.place === 'tab' || pid < this.pid)),
        );
      if (hasRival) this.roster.handOver(key);
    }
  }
}
