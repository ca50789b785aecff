import type { Duplex } from 'node:stream';
import { type Clock, systemClock } from '../base/clock';
import { limits } from './limits';
import { toLine } from './lines';

const stepMs = 1_000;
/** A window of any release answers this in every protocol version, if only with an error. */
const ping = toLine({ jsonrpc: '2.0', id: 'termspan-ping', method: 'ping' });

export interface LivenessHandlers {
  /** Whether any call still waits for this window. */
  isWaiting(): boolean;
  /** The window has said nothing for `limits.silenceMs`, although it was pinged. */
  silent(): void;
  /** A window that was silent has spoken again. */
  back?(): void;
}

/** Distinguishes a stopped window from one whose call is merely long: only the latter answers a ping. */
export class Liveness {
  isSilent = false;
  private quietMs = 0;
  private isWatching = false;

  constructor(
    private readonly socket: Duplex,
    private readonly handlers: LivenessHandlers,
    private readonly clock: Pick<Clock, 'sleep'> = systemClock,
  ) {
    socket.on('data', () => {
      this.quietMs = 0;
      if (!this.isSilent) return;
      this.isSilent = false;
      handlers.back?.();
    });
  }

  /** To be called when a request has been sent. */
  expectAnswer(): void {
    if (!this.isWatching) void this.watch();
  }

  private async watch(): Promise<void> {
    this.isWatching = true;
    this.quietMs = 0;
    while (!this.isSilent) {
      await this.clock.sleep(stepMs);
      const isPinged = this.quietMs >= limits.pingMs;
      if (!this.socket.writable || !(isPinged || this.handlers.isWaiting())) break;
      // Steps are counted instead of elapsed time, so that a laptop's sleep counts as only one step.
      this.quietMs += stepMs;
      if (this.quietMs === limits.pingMs) this.socket.write(ping);
      if (this.quietMs < limits.silenceMs) continue;
      this.isSilent = true;
      this.handlers.silent();
    }
    this.isWatching = false;
  }
}

/** The message, with the cause and the fix, for any caller that a window has left without an answer. */
export function notAnswering(window: string): string {
  return (
    `The VS Code window "${window}" does not answer: its extension host is stopped or very busy. ` +
    'Wait for it, or run "Developer: Restart Extension Host" there.'
  );
}
