import type { Clock } from '../base/clock';
import type { Link } from '../wire/handshake';
import { limits } from '../wire/limits';
import { WindowSilent } from '../wire/find-window';

/** The windows that a shim can reach. */
export interface Windows {
  find(): Promise<Link | undefined>;
  /** A text that changes when a window opens or closes. Reading it costs the windows nothing. */
  fingerprint(): string;
  /** The error for calls while no window is found. By default it says that the caller's terminal is unknown. */
  absence?: string;
  reloadMs?: number;
  /** The clock that times the pings to a window. */
  clock?: Pick<Clock, 'sleep'>;
}

const fastTickMs = 250;
const slowTickMs = 2_000;
const askAnywayMs = 60_000;

/**
 * Decides when to look for a window: often while one may be restoring its terminals, and otherwise only
 * when the set of windows changes, when a call waits, or once a minute.
 */
export class Search {
  /** Why the last search found nothing, if a window failed to answer it. */
  silence?: string;
  private timer?: NodeJS.Timeout;
  private running = false;
  /** Another search was asked for while one was running. */
  private again = false;
  /** Until this time, a search runs at every tick, and ticks are frequent. */
  private fastUntil = 0;
  /** Until this time, calls wait for the lost window to come back from a reload. */
  private keepWaitingUntil = 0;
  /** The lost window had claimed the caller. */
  private needsClaim = false;
  private lastAsked = 0;
  private lastFingerprint = '';

  /**
   * `report` gets the outcome of each search. With `keepWaiting`, calls that have no window should not fail
   * yet.
   */
  constructor(
    private readonly windows: Windows,
    private readonly report: (found: Link | undefined, keepWaiting: boolean) => void,
  ) {}

  start({ lost }: { lost?: Link } = {}): void {
    this.fastUntil = Date.now() + (this.windows.reloadMs ?? limits.reloadMs);
    this.keepWaitingUntil = lost ? this.fastUntil : 0;
    this.needsClaim = Boolean(lost?.claim);
    this.schedule();
    // After a lost link the first search waits for the timer, so that a window that drops the shim is not flooded.
    if (!lost) this.now();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.keepWaitingUntil = 0;
  }

  now(): void {
    if (this.running) this.again = true;
    else void this.ask();
  }

  private async ask(): Promise<void> {
    this.running = true;
    this.again = false;
    this.lastAsked = Date.now();
    this.silence = undefined;
    let found = await this.windows.find().catch((error: unknown) => {
      if (error instanceof WindowSilent) this.silence = error.message;
      return undefined;
    });
    const keepWaiting = Date.now() < this.keepWaitingUntil;
    // A reloaded window offers only standby until its terminals are back, so the search waits for its claim.
    if (keepWaiting && this.needsClaim && found?.standby && !found.claim) {
      found.socket.destroy();
      found = undefined;
    }
    this.running = false;
    this.report(found, keepWaiting);
    if (this.again && !found) this.now();
  }

  private schedule(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.tick(), Date.now() < this.fastUntil ? fastTickMs : slowTickMs);
  }

  private tick(): void {
    const fingerprint = this.windows.fingerprint();
    if (fingerprint !== this.lastFingerprint)
      this.fastUntil = Math.max(this.fastUntil, Date.now() + limits.reloadMs);
    this.lastFingerprint = fingerprint;
    const due = Date.now() < this.fastUntil + 2 * fastTickMs || Date.now() - this.lastAsked >= askAnywayMs;
    this.schedule();
    if (due) this.now();
  }
}
