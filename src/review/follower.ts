import { builtInAgent } from '../agents/registry';
import type { Clock } from '../base/clock';
import { type Disposable, disposeAll, Emitter } from '../base/events';
import { isSameData } from '../base/json';
import type { Log } from '../base/log';
import { plainLine, shorten } from '../base/text';
import { findTop, isLinkedWorktree } from '../git/layout';
import { type CardChanges, instanceOf } from '../roster/card';
import { leadingTurn } from '../roster/judge';
import { type AgentRecord, isOpen } from '../roster/record';
import type { Roster } from '../roster/roster';
import { looks } from '../roster/summary';
import { watchFolder } from '../system/files';
import { isUnder } from '../system/paths';
import { type Comments, isUnsent } from './comments';
import { spellingsOf } from './store/saves';
import { summaryOf } from './summary';
import { problemOf, type Turns } from './turns';
import { newsOf, tidyUp } from './undo';
import { midTurn } from './undo-plan';

export interface FollowerParts {
  roster: Roster;
  turns: Turns;
  comments: Comments;
  clock: Clock;
  log: Log;
  isOn: () => boolean;
}

interface Followed {
  key: string;
  instance?: string;
  /** All of its record that decides anything here, as it last was. */
  seen?: string;
  place?: {
    id: string;
    top: string;
    conversation?: string;
    isWorktree: boolean;
    watcher?: { close(): void };
  };
  /** Why it has no checkpoints, or why the last could not be written. */
  problem?: string;
  /** The hook of its latest prompt, which it waits for. */
  hook?: { at: number; until: number; prompt?: string };
  /** Its steps go one at a time. */
  work: Promise<void>;
  summary?: CardChanges;
}

/** An agent can show that it works this long before the hook of its prompt has started. */
const hookLagMs = 3_000;
/** An agent waits this long for its checkpoint. */
const holdMs = 2_000;
const maxPromptChars = 80;

/** A transcript can show that a turn is open, where nothing tells whether it works or waits. */
const isAtWork = ({ phase, evidence }: AgentRecord): boolean =>
  phase === 'working' || phase === 'needs_you' || (phase === 'unknown' && isOpen(leadingTurn(evidence)));
const isAtRest = ({ phase }: AgentRecord): boolean => phase === 'exited' || looks[phase].state === 'done';

/** Follows this window's agents, and takes a checkpoint wherever a turn begins or ends. */
export class Follower implements Disposable {
  private readonly changed = new Emitter();
  /** Fires when a summary has changed. */
  readonly onDidChange = this.changed.event;
  private readonly followed = new Map<string, Followed>();
  private readonly subscriptions: Disposable[];

  constructor(private readonly parts: FollowerParts) {
    const { roster, turns, comments } = parts;
    const stored = (id: string): void => {
      for (const one of this.followed.values()) if (one.place?.id === id) void this.summarise(one);
    };
    this.subscriptions = [
      roster.onDidChange(() => this.look()),
      roster.onDidEnd((record) => {
        const followed = this.followed.get(record.key);
        if (followed && followed.instance === instanceOf(record))
          void this.queue(followed, () => this.endTurn(followed, isAtWork(record) ? Date.now() : undefined));
      }),
      turns.store.onDidChange(stored),
      comments.onDidChange(stored),
    ];
    this.look();
  }

  summaryOf(key: string): CardChanges | undefined {
    return this.parts.isOn() ? this.followed.get(key)?.summary : undefined;
  }

  /** Takes up what the roster, or a setting, has changed. */
  look(): void {
    const { roster, isOn } = this.parts;
    const records = roster.all().filter(({ agent, kind }) => agent && builtInAgent(kind));
    for (const [key, { instance }] of this.followed)
      if (!records.some((record) => record.key === key && instanceOf(record) === instance)) this.forget(key);
    for (const record of records) {
      const { key, cwd, conversation, evidence, toldAt } = record;
      const followed = this.followed.get(key) ?? {
        key,
        instance: instanceOf(record),
        work: Promise.resolve(),
      };
      this.followed.set(key, followed);
      const seen = [
        isOn(),
        isAtWork(record),
        isAtRest(record),
        cwd,
        conversation?.id,
        evidence.turnBeganAt,
        toldAt.prompt,
      ].join('\n');
      if (seen !== followed.seen) void this.queue(followed, () => this.keepUp(followed, record));
      followed.seen = seen;
    }
  }

  /** An agent has been given a prompt, and waits until `until`. Gives what it has to be told, if anything. */
  async hold(key: string, given: NonNullable<Followed['hook']>): Promise<string | undefined> {
    const { roster, turns, clock, isOn } = this.parts;
    const followed = this.followed.get(key);
    const record = roster.get(key);
    if (!followed || !record || !isOn()) return undefined;
    const hook = (followed.hook = { ...given, until: Math.min(given.until, Date.now() + holdMs) });
    await new Promise<void>((resolve) => {
      const timer = clock.after(hook.until - Date.now(), resolve);
      void this.queue(followed, () => this.beginHeld(followed, record, hook.at)).then(() =>
        resolve(void timer.dispose()),
      );
    });
    const id = followed.place?.id;
    const told = id && (await turns.store.read(id).catch(() => undefined));
    if (!id || !told) return undefined;
    const news = Date.now() <= given.until ? newsOf(told) : undefined;
    void this.queue(followed, () =>
      turns.store.update(id, (journal) => {
        const { open, untold, isHeld } = journal;
        // A turn that was noticed just before its hook has begun with the hook.
        const isEarly = open && open.at < hook.at && open.at >= hook.at - hookLagMs;
        if (isHeld && !news && !isEarly) return journal;
        return {
          ...journal,
          isHeld: true,
          untold: news ? undefined : untold,
          open: isEarly ? { ...open, at: hook.at } : open,
        };
      }),
    );
    return news;
  }

  /** An agent's journal, once all that is known of its turns is in it. Rejects with the reason if it has none. */
  async journalOf(key: string | undefined): Promise<string> {
    const { roster, isOn } = this.parts;
    if (!isOn()) throw new Error('Checkpoints are off. The user can turn them on with termspan.checkpoints.');
    await roster.refresh(key ?? '');
    const followed = this.followed.get(key ?? '');
    if (!followed)
      throw new Error('Termspan does not know the turns of this agent, so it has no checkpoints.');
    // A turn that could not be closed, as on a full disk, gets another try.
    followed.seen = undefined;
    this.look();
    await followed.work;
    if (!followed.place) throw new Error(followed.problem ?? "This agent's folder is not known yet.");
    return followed.place.id;
  }

  /** The same, for an agent whose files are about to be changed. */
  async journalAtRest(key: string): Promise<string> {
    const id = await this.journalOf(key);
    const record = this.parts.roster.get(key);
    if (record && isAtWork(record)) throw new Error(midTurn);
    const followed = this.followed.get(key);
    // Nothing will tell when this turn has ended, so all its files count as possibly someone else's.
    if (followed && record?.phase === 'unknown')
      await this.queue(followed, () => this.endTurn(followed, undefined));
    return id;
  }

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

  private queue(followed: Followed, step: () => Promise<void>): Promise<void> {
    return (followed.work = followed.work
      .then(step)
      .catch((error: unknown) => {
        followed.problem = `No checkpoint. ${problemOf(error)}`;
        this.parts.log.warn(followed.problem);
      })
      .then(() => this.summarise(followed)));
  }

  /** Brings the journal in line with a record, whatever it has missed. */
  private async keepUp(followed: Followed, record: AgentRecord): Promise<void> {
    const { turns, isOn } = this.parts;
    const { turnBeganAt = 0 } = record.evidence;
    if (!isOn()) return this.pause(followed);
    const stoppedAt = record.phase === 'exited' && !followed.place ? undefined : stopOf(record);
    if (isAtRest(record)) await this.endTurn(followed, stoppedAt);
    const id = await this.locate(followed, record);
    if (!id) return;
    const found = await turns.store.get(id);
    const isOfEarlierRun = found.open && found.open.at < (record.startedAt ?? 0);
    if (isOfEarlierRun || isAtRest(record))
      await this.endTurn(followed, isOfEarlierRun ? undefined : stoppedAt);
    // A queued prompt can begin its turn with no rest that could be seen.
    else if (found.open && Math.min(turnBeganAt, record.toldAt.prompt ?? 0) > found.open.at + hookLagMs)
      await this.endTurn(followed, turnBeganAt);
    const { open, latest } = await turns.store.get(id);
    if (open) return;
    const isMissed = isAtRest(record) && latest !== undefined && turnBeganAt > latest.at;
    if (isAtWork(record) || isMissed)
      await this.begin(isMissed ? { place: followed.place } : followed, record, latest?.at);
    else if (record.phase !== 'exited') await turns.baseline(id);
    if (isMissed) await this.endTurn(followed, stoppedAt);
  }

  /** What happens while checkpoints are off must not be taken for part of a turn afterwards. */
  private async pause({ place }: Followed): Promise<void> {
    if (!place) return;
    await this.parts.turns.store.update(place.id, (journal) =>
      (journal.open ?? journal.latest) ? { ...journal, open: undefined, latest: undefined } : journal,
    );
  }

  private async beginHeld(followed: Followed, record: AgentRecord, at: number): Promise<void> {
    const id = followed.place?.id;
    if (!id) return;
    const { open, lastTurn, updatedAt } = await this.parts.turns.store.get(id);
    // A checkpoint that has just failed would only hold the agent up once more.
    if (!open && lastTurn?.problem && updatedAt >= at) return;
    const isThisTurn = open && open.at >= at - hookLagMs && (open.at >= at || open.basis !== 'held');
    if (isThisTurn && (open.basis === 'held' || open.basis === 'seen' || !open.outside)) return;
    if (open && !isThisTurn) {
      // Text that is sent during a turn runs the hook too.
      if ((record.evidence.turnBeganAt ?? 0) <= open.at) return;
      await this.endTurn(followed, Date.now());
    }
    await this.begin(followed, record, at - hookLagMs);
  }

  private async begin(
    { place, hook }: Pick<Followed, 'place' | 'hook'>,
    record: AgentRecord,
    earliest = 0,
  ): Promise<void> {
    if (!place) return;
    const held = hook && Date.now() < hook.until ? hook : undefined;
    // A title can come before the transcript has been read, which has the time of the prompt.
    const { toldAt } = (held ? undefined : await this.parts.roster.refresh(record.key)) ?? record;
    const times = [toldAt.prompt, record.evidence.turnBeganAt, record.since].flatMap((at = 0) =>
      at > earliest ? at : [],
    );
    await this.parts.turns.begin(place.id, {
      at: times.length > 0 ? Math.min(...times) : earliest,
      isExact: (toldAt.prompt ?? 0) > earliest,
      heldUntil: held?.until,
      prompt: held?.prompt && shorten(plainLine(held.prompt), maxPromptChars),
    });
  }

  private async endTurn({ place }: Followed, stoppedAt: number | undefined): Promise<void> {
    const { turns, log } = this.parts;
    const { store } = turns;
    if (!place || !(await store.read(place.id))?.open) return;
    await turns.end(place.id, stoppedAt);
    void store
      .sweep(place.id)
      .then(() => store.trim())
      .catch((error: unknown) => log.warn(`Old checkpoints were not removed: ${problemOf(error)}`));
  }

  /** A turn stays with the work tree where it began. */
  private async locate(followed: Followed, record: AgentRecord): Promise<string | undefined> {
    const { turns, comments } = this.parts;
    const { store } = turns;
    const { place } = followed;
    const journal = place && (await store.read(place.id));
    if (place && (journal?.open ?? record.phase === 'exited')) return journal && place.id;
    let top = record.cwd && (await findTop(record.cwd).catch(() => undefined));
    // A turn that has changed files here does not leave the row because it ended in a submodule.
    const hasJustChanged = journal && journal.turns.length > 0 && !journal.lastTurn;
    if (top && hasJustChanged && isUnder(top, journal.top) && !(await isLinkedWorktree(top)))
      top = journal.top;
    const conversation = record.conversation?.id;
    followed.problem = undefined;
    if (journal && place.top === top && place.conversation === conversation) return place.id;
    place?.watcher?.close();
    followed.place = undefined;
    const [own = ''] = await spellingsOf(store.folder);
    if (record.cwd && !top) followed.problem = 'No checkpoints: not in a git repository';
    if (top && isUnder(own, top)) followed.problem = 'No checkpoints: its repository is the home folder';
    if (!top || followed.problem) return undefined;
    const id = await store.open({ top, agent: record.agent, kind: record.kind, conversation });
    await tidyUp(turns, id).catch(() => undefined);
    // Another window may undo, or comment.
    const watcher = watchFolder(store.folderOf(id), (name) => {
      if (name === 'journal.json') void this.summarise(followed);
      else if (name === 'comments.json') comments.noticeChange(id);
    });
    followed.place = { id, top, conversation, watcher, isWorktree: await isLinkedWorktree(top) };
    return id;
  }

  private async summarise(followed: Followed): Promise<void> {
    const { turns, comments } = this.parts;
    const { place } = followed;
    const journal = place && (await turns.store.read(place.id).catch(() => undefined));
    const threads = place ? await comments.stored(place.id).catch(() => []) : [];
    if (followed.place !== place) return;
    const known = journal && summaryOf(journal);
    const summary: CardChanges = {
      ...known,
      journal: journal && place.id,
      worktree: place?.isWorktree ? place.top : undefined,
      note: followed.problem ?? known?.note,
      comments: threads.filter(({ isResolved }) => !isResolved).length,
      unsent: threads.filter(isUnsent).length,
    };
    if (isSameData(summary, followed.summary)) return;
    followed.summary = summary;
    this.changed.fire();
  }
}

/** A turn's end has the time of its cause, which after a reload is long ago. */
function stopOf({ evidence: { turn, sequence, activity }, phase, since }: AgentRecord): number {
  return phase === 'exited'
    ? since
    : Math.max(turn?.at ?? 0, sequence?.at ?? 0, activity?.since ?? 0) || since;
}
