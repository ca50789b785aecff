import type { Clock } from '../base/clock';
import type { Disposable } from '../base/events';
import { plainLine, shorten } from '../base/text';
import type { AgentRecord, AlertKind } from './record';
import type { Roster } from './roster';
import { answerOf, reasonOf, requestOf } from './summary';

export type Level = 'info' | 'warning' | 'error';

export interface Alert {
  /** Whose it is. */
  key: string;
  heading: string;
  message: string;
  level: Level;
  /** The key of the record that it leads to. */
  leadsTo?: string;
  /** It was held back for so long that it no longer holds. */
  isStale?: () => boolean;
}

/** The user, as alerts need to know them. */
export interface Audience {
  /** Whether the window has the focus, and shows this agent in front. */
  isWatching(record: AgentRecord): Promise<boolean>;
  /** Whether they have chosen to hear of such events. */
  wants(event: 'needs_you' | 'done' | 'message'): boolean;
  show(alert: Alert): void;
}

/** An agent that calls the user and then stops has had one event, not two. */
const sameEventMs = 15_000;
const maxAnswerChars = 200;
const levels: Record<AlertKind, Level> = { needs_you: 'warning', failed: 'error', done: 'info' };

/** Decides what the user is told. */
export class Alerts implements Disposable {
  private readonly lastCalls = new Map<string, number>();
  private readonly subscription: Disposable;

  constructor(
    private readonly roster: Roster,
    private readonly audience: Audience,
    private readonly clock: Clock,
  ) {
    this.subscription = roster.onDidStop(({ key, kind }) => this.stopped(key, kind));
  }

  /** A message from notify_user. False if the user has chosen not to be shown it. */
  async called(record: AgentRecord | undefined, alert: Omit<Alert, 'leadsTo'>): Promise<boolean> {
    if (record) {
      const isSeen = !record.pane && (await this.audience.isWatching(record));
      this.roster.dispatch(record.key, { type: 'called', message: alert.message, isSeen });
      const now = this.clock.now();
      for (const [key, at] of this.lastCalls) if (now - at >= sameEventMs) this.lastCalls.delete(key);
      this.lastCalls.set(record.key, now);
    }
    if (record?.muted || !this.audience.wants('message')) return false;
    this.audience.show({ ...alert, leadsTo: record?.key });
    return true;
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async stopped(key: string, kind: AlertKind): Promise<void> {
    const { roster, audience } = this;
    const stopped = roster.get(key);
    if (!stopped || (await audience.isWatching(stopped))) return;
    const isStale = (): boolean => roster.get(key)?.since !== stopped.since;
    const record = isStale() ? undefined : roster.dispatch(key, { type: 'missed' });
    const isTold = kind === 'done' && this.clock.now() - (this.lastCalls.get(key) ?? -Infinity) < sameEventMs;
    if (!record || record.muted || isTold || !audience.wants(kind === 'done' ? 'done' : 'needs_you')) return;
    const heading = record.title ?? record.name;
    audience.show({ key, heading, message: messageFor(record), level: levels[kind], leadsTo: key, isStale });
  }
}

function messageFor(record: AgentRecord): string {
  switch (record.phase) {
    case 'needs_you':
      return `Needs you. ${requestOf(record)}`;
    case 'failed':
      return `Failed. ${reasonOf(record) ?? ''}`.trim();
    case 'finished':
      return `Finished. ${shorten(plainLine(answerOf(record) ?? ''), maxAnswerChars)}`.trim();
    default:
      return 'Stopped.';
  }
}
