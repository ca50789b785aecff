import type { Clock } from '../base/clock';
import type { Disposable } from '../base/events';
import { withoutMarkdown } from '../base/prose';
import { plainLine, shorten } from '../base/text';
import type { Card } from './card';
import type { AgentRecord, AlertKind, UserQuestion } from './record';
import type { Roster } from './roster';
import { answerOf, failureReasonOf, requestOf } from './summary';

export type Level = 'info' | 'warning' | 'error';

/** An alert is plain data, since another window may show it. */
export interface Alert {
  /** The key of the agent or the caller that the alert is from. */
  key: string;
  event: AlertKind | 'message';
  heading: string;
  message: string;
  level: Level;
  /** The key of the record that the alert leads to. */
  leadsTo?: string;
  /** `since` is when the stop began, for an alert about a stop. `request` is the id of a question from ask_user. */
  since?: number;
  request?: string;
}

/** The user, as alerts need to know them. */
export interface Audience {
  /** Whether the window has the focus, and shows this agent in front. */
  isWatching(record: AgentRecord): Promise<boolean>;
  /** False once the user has touched no window for a while. */
  isPresent(): boolean;
  /** Whether the user has chosen to hear of such events. */
  wants(event: 'needs_you' | 'done' | 'message'): boolean;
  /** The agent's label in the inbox. */
  labelOf(record: AgentRecord): string;
  show(alert: Alert): void;
  /** Passes the alert on to whatever reaches the user away from the screen. */
  relay(alert: Alert): void;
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

  /** Passes on a message from notify_user. Gives false if the user has chosen not to be shown it. */
  async called(record: AgentRecord | undefined, alert: Omit<Alert, 'leadsTo' | 'event'>): Promise<boolean> {
    if (record) {
      const isSeen = !record.pane && (await this.audience.isWatching(record));
      this.roster.dispatch(record.key, { type: 'called', message: alert.message, isSeen });
      const now = this.clock.now();
      for (const [key, at] of this.lastCalls) if (now - at >= sameEventMs) this.lastCalls.delete(key);
      this.lastCalls.set(record.key, now);
    }
    if (record?.muted || !this.audience.wants('message')) return false;
    this.tell({ ...alert, event: 'message', leadsTo: record?.key });
    return true;
  }

  /**
   * A question from ask_user does not appear in the agent's terminal, so even a user who watches that terminal is told.
   */
  asked(record: AgentRecord, { id, text }: UserQuestion): void {
    if (record.muted || !this.audience.wants('needs_you')) return;
    this.tell({ ...this.about(record, 'needs_you'), message: `Asks: ${plainLine(text)}`, request: id });
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async stopped(key: string, kind: AlertKind): Promise<void> {
    const { roster, audience } = this;
    const stopped = roster.get(key);
    const isWatched = stopped && (await audience.isWatching(stopped));
    if (!stopped || roster.get(key)?.since !== stopped.since) return;
    const record = isWatched ? stopped : roster.dispatch(key, { type: 'missed' });
    const isTold = kind === 'done' && this.clock.now() - (this.lastCalls.get(key) ?? -Infinity) < sameEventMs;
    if (!record || record.muted || isTold || !audience.wants(kind === 'done' ? 'done' : 'needs_you')) return;
    const alert = { ...this.about(record, kind), message: messageFor(record), since: record.since };
    if (!isWatched) this.tell(alert);
    // The user may have walked away from the terminal that is in front.
    else if (!audience.isPresent()) audience.relay(alert);
  }

  private about(record: AgentRecord, event: AlertKind): Omit<Alert, 'message'> {
    const { key } = record;
    return { key, event, heading: this.audience.labelOf(record), level: levels[event], leadsTo: key };
  }

  private tell(alert: Alert): void {
    this.audience.show(alert);
    this.audience.relay(alert);
  }
}

/** Whether the agent has gone on since, or the user has been to it. `card` is the agent as it is now. */
export function isStale({ event, since, request }: Alert, card: Card | undefined): boolean {
  if (event === 'message') return false;
  if (request !== undefined) return card?.request === undefined;
  return !card?.unread || card.since !== since;
}

function messageFor(record: AgentRecord): string {
  switch (record.phase) {
    case 'needs_you':
      return `Needs you. ${requestOf(record)}`;
    case 'failed':
      return `Failed. ${failureReasonOf(record) ?? ''}`.trim();
    case 'finished':
      return `Finished. ${shorten(plainLine(withoutMarkdown(answerOf(record) ?? '')), maxAnswerChars)}`.trim();
    default:
      return 'Stopped.';
  }
}
