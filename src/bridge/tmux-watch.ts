import type { Disposable } from '../base/events';
import type { Pace } from '../base/pace';
import { ownSockets } from '../tmux/sockets';
import { isListening } from '../wire/endpoints';

const pollMs = 3_000;

/** Knows whether one of the user's tmux servers runs. It starts no process, and looks only while someone listens. */
export class TmuxWatch {
  private readonly listeners = new Set<() => void>();
  private timer?: Disposable;
  private wasRunning?: boolean;

  constructor(private readonly pace: Pace) {}

  /** Looks now, and tells the listeners of a change. */
  async isRunning(): Promise<boolean> {
    const isRunning = (await Promise.all((await ownSockets()).map(isListening))).includes(true);
    const hasChanged = this.wasRunning !== undefined && isRunning !== this.wasRunning;
    this.wasRunning = isRunning;
    if (hasChanged) for (const listener of this.listeners) listener();
    return isRunning;
  }

  /** Calls `listener` whenever the answer changes. Gives the function that stops that. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    this.poll();
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size > 0) return;
      this.timer?.dispose();
      this.timer = undefined;
    };
  }

  private poll(): void {
    void this.isRunning();
    this.timer?.dispose();
    this.timer = this.pace.after(pollMs, () => this.poll());
  }
}
