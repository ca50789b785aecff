import type { Clock } from '../base/clock';
import type { Link } from '../wire/handshake';
import { limits } from '../wire/limits';
import { WindowSilent } from '../wire/find-window';

/** The windows that a shim can reach. */
export interface Windows {
  find(): Promise<Link | undefined>;
  /** Changes when a window opens or closes. Reading it costs the windows nothing. */
  fingerprint(): string;
  /** Why calls fail while none is found, if not for want of a terminal. */
  absence?: string;
  reloadMs?: number;
  /** Times the pings to a window. */
  clock?: Pick<Clock, 'sleep'>;
}

const eagerMs = 250;
const calmMs = 2_000;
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
  private again = false;
  private eagerUntil = 0;
  private patientUntil = 0;
  private needsClaim = false;
  private lastAsked = 0;
  private seen = '';

  /** `report` gets each outcome; `patient` says that waiting calls should go on waiting. */
  constructor(
    private readonly windows: Windows,
    private readonly report: (found: Link | undefined, patient: boolean) => void,
  ) {}

  start({ lost }: { lost?: Link } = {}): void {
    this.eagerUntil = Date.now() + (this.windows.reloadMs ?? limits.reloadMs);
    this.patientUntil = lost ? this.eagerUntil : 0;
    this.needsClaim = Boolean(lost?.claim);
    this.schedule();
    // After a loss the first look waits for the timer, so a window that drops us is not hammered.
    if (!lost) this.now();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.patientUntil = 0;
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
    const patient = Date.now() < this.patientUntil;
    // A reloaded window offers only standby until its terminals are back.
    if (patient && this.needsClaim && found?.standby && !found.claim) {
      found.socket.destroy();
      found = undefined;
    }
    this.running = false;
    this.report(found, patient);
    if (this.again && !found) this.now();
  }

  private schedule(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.tick(), Date.now() < this.eagerUntil ? eagerMs : calmMs);
  }

  private tick(): void {
    const fingerprint = this.windows.fingerprint();
    if (fingerprint !== this.seen) this.eagerUntil = Math.max(this.eagerUntil, Date.now() + limits.reloadMs);
    this.seen = fingerprint;
    const due = Date.now() < this.eagerUntil + 2 * eagerMs || Date.now() - this.lastAsked >= askAnywayMs;
    this.schedule();
    if (due) this.now();
  }
}
