import { builtInAgent } from '../agents/registry';
import type { Clock } from '../base/clock';
import { type Disposable, disposeAll, Emitter } from '../base/events';
import { type CardChanges, instanceOf } from '../roster/card';
import { FollowedAgent, type FollowedParts, type PromptHook } from './followed-agent';
import {
  afterHook,
  beginHeldTurn,
  type BoundaryParts,
  endTurn,
  isAtRest,
  isAtWork,
  syncJournal,
} from './turn-boundaries';
import { newsOf } from './undo';
import { midTurn } from './undo-plan';

export interface FollowerParts extends FollowedParts, BoundaryParts {
  clock: Clock;
}

/** The longest that an agent waits for its checkpoint. */
const holdMs = 2_000;

/** Follows this window's agents, and takes a checkpoint wherever a turn begins or ends. */
export class Follower implements Disposable {
  private readonly changed = new Emitter();
  /** Fires when a summary has changed. */
  readonly onDidChange = this.changed.event;
  /** The agents, by their keys in the roster. */
  private readonly followed = new Map<string, FollowedAgent>();
  private readonly subscriptions: Disposable[];

  constructor(private readonly parts: FollowerParts) {
    const { roster, turns, comments } = parts;
    const journalChanged = (id: string): void => {
      for (const one of this.followed.values()) if (one.place?.id === id) void one.summarise();
    };
    this.subscriptions = [
      roster.onDidChange(() => this.look()),
      roster.onDidEnd((record) => {
        const followed = this.followed.get(record.key);
        if (followed && followed.instance === instanceOf(record))
          void followed.queue(() => endTurn(parts, followed, isAtWork(record) ? Date.now() : undefined));
      }),
      turns.store.onDidChange(journalChanged),
      comments.onDidChange(journalChanged),
    ];
    this.look();
  }

  summaryOf(key: string): CardChanges | undefined {
    return this.parts.isOn() ? this.followed.get(key)?.summary : undefined;
  }

  /** Catches up with a change in the roster or in a setting. */
  look(): void {
    const { roster, isOn } = this.parts;
    const records = roster.all().filter(({ agent, kind }) => agent && builtInAgent(kind));
    for (const [key, { instance }] of this.followed)
      if (!records.some((record) => record.key === key && instanceOf(record) === instance)) this.forget(key);
    for (const record of records) {
      const { key, cwd, conversation, evidence, toldAt } = record;
      const followed =
        this.followed.get(key) ??
        new FollowedAgent(this.parts, instanceOf(record), () => this.changed.fire());
      this.followed.set(key, followed);
      const fingerprint = [
        isOn(),
        isAtWork(record),
        isAtRest(record),
        cwd,
        conversation?.id,
        evidence.turnBeganAt,
        toldAt.prompt,
      ].join('\n');
      if (fingerprint !== followed.fingerprint)
        void followed.queue(() => syncJournal(this.parts, followed, record));
      followed.fingerprint = fingerprint;
    }
  }

  /**
   * Keeps the hook of an agent's prompt waiting until the turn's checkpoint is taken or the time is up. Gives what the
   * agent has yet to be told about undone or redone files, if anything.
   */
  async hold(key: string, given: PromptHook): Promise<string | undefined> {
    const { roster, turns, clock, isOn } = this.parts;
    const followed = this.followed.get(key);
    const record = roster.get(key);
    if (!followed || !record || !isOn()) return undefined;
    const hook = { ...given, until: Math.min(given.until, Date.now() + holdMs) };
    followed.hook = hook;
    await new Promise<void>((resolve) => {
      const timer = clock.after(hook.until - Date.now(), resolve);
      void followed
        .queue(() => beginHeldTurn(this.parts, followed, record, hook.at))
        .then(() => {
          timer.dispose();
          resolve();
        });
    });
    const id = followed.place?.id;
    const found = id && (await turns.store.read(id).catch(() => undefined));
    if (!id || !found) return undefined;
    const news = Date.now() <= given.until ? newsOf(found) : undefined;
    void followed.queue(() => turns.store.update(id, (journal) => afterHook(journal, hook.at, news)));
    return news;
  }

  /** The id of an agent's journal, once that is up to date. Rejects with the reason if the agent has none. */
  async journalOf(key: string | undefined): Promise<string> {
    const { roster, isOn } = this.parts;
    if (!isOn()) throw new Error('Checkpoints are off. The user can turn them on with termspan.checkpoints.');
    await roster.refresh(key ?? '');
    const followed = this.followed.get(key ?? '');
    if (!followed)
      throw new Error('Termspan does not know the turns of this agent, so it has no checkpoints.');
    // A turn that could not be closed, as on a full disk, gets another try.
    followed.fingerprint = undefined;
    this.look();
    await followed.work;
    if (!followed.place) throw new Error(followed.problem ?? "This agent's folder is not known yet.");
    return followed.place.id;
  }

  /** Like `journalOf`, for a caller that is about to change the agent's files. Rejects while the agent is at work. */
  async journalAtRest(key: string): Promise<string> {
    const id = await this.journalOf(key);
    const record = this.parts.roster.get(key);
    if (record && isAtWork(record)) throw new Error(midTurn);
    const followed = this.followed.get(key);
    // Nothing will tell when this turn has ended, so it is ended now, and all its files may be someone else's.
    if (followed && record?.phase === 'unknown')
      await followed.queue(() => endTurn(this.parts, followed, undefined));
    return id;
  }

  /** Resolves once the work that is queued for every agent is done. */
  async settled(): Promise<void> {
    await Promise.all([...this.followed.values()].map(({ work }) => work));
  }

  dispose(): void {
    disposeAll(this.subscriptions);
    for (const key of this.followed.keys()) this.forget(key);
  }

  private forget(key: string): void {
    const followed = this.followed.get(key);
    this.followed.delete(key);
    void followed?.work.then(() => followed.place?.watcher?.close());
  }
}
