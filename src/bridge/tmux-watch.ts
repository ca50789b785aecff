import { ownSockets } from '../tmux/sockets';
import { isListening } from '../wire/endpoints';

const pollMs = 3_000;

/** Knows whether one of the user's tmux servers runs. It starts no process, and looks only while someone listens. */
export class TmuxWatch {
  private readonly listeners = new Set<() => void>();
  private timer?: NodeJS.Timeout;
  private wasRunning?: boolean;

  /** Looks now, and tells the listeners of a change. */
  async isRunning(): Promise<boolean> {
    const isRunning = (await Promise.all((await ownSockets()).map(isListening))).includes(true);
    const hasChanged = isRunning !== (this.wasRunning ?? isRunning);
    this.wasRunning = isRunning;
    if (hasChanged) for (const listener of this.listeners) listener();
    return isRunning;
  }

  /** Gives the function that stops listening. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    this.timer ??= setInterval(() => void this.isRunning(), pollMs).unref();
    void this.isRunning();
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size > 0) return;
      clearInterval(this.timer);
      this.timer = undefined;
    };
  }
}
