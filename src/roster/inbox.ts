import { type Disposable, disposeAll, Emitter, type Event } from '../base/events';
import type { Action, ActionResult, RowAction } from './actions';
import { type Card, type CardChanges, cardsOf, type WindowCards, withoutRepeats } from './card';
import type { AgentRecord } from './record';
import type { Requests } from './requests';
import type { Roster } from './roster';

/** The user's other windows on this machine. */
export interface OtherWindows {
  list(): WindowCards[];
  onDidChange: Event<void>;
  /** Settles once each window that is open now has sent its agents, or has failed to. */
  heardFromAll(): Promise<void>;
  /** Rejects with the cause and the fix. */
  act(pid: number, action: Action): Promise<ActionResult>;
}

export interface InboxParts {
  roster: Roster;
  requests: Requests;
  others: OtherWindows;
  self(): Omit<WindowCards, 'cards'>;
  /** As in "tab 2". */
  placeOf: (record: AgentRecord) => string | undefined;
  changesOf?: (key: string) => CardChanges | undefined;
  /** Carries out an action on one of this window's agents. */
  perform(action: Action): Promise<ActionResult>;
}

/** Lists the agents of all windows, and passes each action to the window that owns the agent. */
export class Inbox implements Disposable {
  private readonly changed = new Emitter();
  private readonly ownChanged = new Emitter();
  readonly onDidChange = this.changed.event;
  /** Fires for what the other windows must hear of. */
  readonly onDidChangeOwn = this.ownChanged.event;
  private readonly subscriptions: Disposable[];
  private cached: { own?: WindowCards; all?: WindowCards[] } = {};
  private isEventQueued = false;

  constructor(private readonly parts: InboxParts) {
    this.subscriptions = [
      parts.roster.onDidChange(this.refresh),
      parts.requests.onDidChange(this.refresh),
      parts.others.onDidChange(() => {
        this.cached.all = undefined;
        this.changed.fire();
      }),
    ];
  }

  /** Call this when anything about this window has changed. Changes that come together fire one event. */
  readonly refresh = (): void => {
    this.cached = {};
    if (this.isEventQueued) return;
    this.isEventQueued = true;
    queueMicrotask(() => {
      this.isEventQueued = false;
      this.ownChanged.fire();
      this.changed.fire();
    });
  };

  own(): WindowCards {
    const { roster, requests, placeOf, changesOf } = this.parts;
    this.cached.own ??= {
      ...this.parts.self(),
      cards: cardsOf(roster.all(), (record) => requests.firstOf(record), placeOf).map((card) => ({
        ...card,
        changes: changesOf?.(card.key),
      })),
    };
    return this.cached.own;
  }

  /** This window comes first. */
  windows(): WindowCards[] {
    this.cached.all ??= withoutRepeats([this.own(), ...this.parts.others.list()]);
    return this.cached.all;
  }

  cards(): Card[] {
    return this.windows().flatMap(({ cards }) => cards);
  }

  card(key: string | undefined): Card | undefined {
    return this.cards().find((card) => card.key === key);
  }

  windowOf(key: string): WindowCards | undefined {
    return this.windows().find(({ cards }) => cards.some((card) => card.key === key));
  }

  /** The window where the user is, or last was. */
  attended(): WindowCards {
    const own = this.own();
    const [last = own] = this.windows()
      .filter(({ trouble }) => !trouble)
      .toSorted((a, b) => Number(b.isFocused) - Number(a.isFocused) || b.focusedAt - a.focusedAt);
    return own.isFocused ? own : last;
  }

  async act({ key, instance, label }: Card, action: RowAction): Promise<ActionResult> {
    const window = this.windowOf(key);
    if (!window)
      throw new Error(
        `Nothing was done, since "${label}" is no longer listed: it has ended, or its window has closed.`,
      );
    return this.actIn(window.pid, { ...action, key, instance });
  }

  actIn(pid: number, action: Action): Promise<ActionResult> {
    return pid === this.own().pid ? this.parts.perform(action) : this.parts.others.act(pid, action);
  }

  dispose(): void {
    disposeAll(this.subscriptions);
  }
}
