import type { AgentProcess } from '../agents/processes';
import { builtInAgent, type Registry } from '../agents/registry';
import { messageOf } from '../base/errors';
import { type Disposable, Emitter } from '../base/events';
import { isSameData } from '../base/json';
import { until } from '../base/until';
import { isRunning } from '../system/processes/running';
import { startTimeOf } from '../system/processes/start-time';
import { isSameProcess, livenessOf, type ProcessRef, refOf } from '../system/processes/table';
import type { Conversations } from './conversations';
import { launchFactsOf } from './launch-facts';
import { Observer, type Surroundings } from './observer';
import {
  type AgentRecord,
  type AlertKind,
  type NewRecord,
  newRecord,
  noTerminal,
  nowhere,
  type Pane,
  type Place,
} from './record';
import { type Effect, type Event, reduce } from './reduce';
import type { RowStore } from './store';
import { looks } from './summary';

/** A process that has called, run a hook or been found, and where it runs. */
export interface Sighting {
  name: string;
  cwd?: string;
  terminal?: string;
  pane?: Pane;
  /** No client at all is attached to its pane's session. */
  isDetached?: boolean;
  /** A script has none. */
  agent?: AgentProcess;
}

export interface RosterParts extends Surroundings {
  store: RowStore;
  conversations: Conversations;
  registry(): Registry;
  /** The process of one of this window's terminals. */
  shellOf(terminal: string | undefined): ProcessRef | undefined;
  /** Whether another window lists the agent with this key. */
  isElsewhere(key: string): boolean;
}

interface Entry {
  record: AgentRecord;
  observer?: Observer;
  review?: Disposable;
  /** Its conversation's stored title is being looked up, and must not be overwritten meanwhile. */
  recalling?: string;
  /** The process whose launch is being read. */
  examining?: ProcessRef;
}

/** How long an agent may take to start Termspan's server. */
const connectMs = 10_000;
/** In tmux, in sh and after a reload no event tells that an agent has ended, and one query can fail. */
const sweepMs = 2_000;
/** A restored row waits this long for its agent's current state. A home on a dead network drive must not hold it up. */
const restoreMs = 2_000;
const justExitedMs = 30_000;

/** The agents of this window. Tabs, alerts, views and tools all read from here, and change it only by events. */
export class Roster implements Disposable {
  private readonly entries = new Map<string, Entry>();
  private readonly changed = new Emitter<string>();
  private readonly stopped = new Emitter<{ key: string; kind: AlertKind }>();
  private readonly prompted = new Emitter<AgentRecord>();
  private readonly ended = new Emitter<AgentRecord>();
  /** Fires with the id of the terminal whose records changed. */
  readonly onDidChange = this.changed.event;
  /** Fires once for each stop that the user should hear of. */
  readonly onDidStop = this.stopped.event;
  /** Fires when an agent has been given a prompt. */
  readonly onDidPrompt = this.prompted.event;
  /** Fires when a process is no longer this window's agent, unless it only leaves for a reload or another window. */
  readonly onDidEnd = this.ended.event;
  /** Records are made and loaded one at a time, so that two sightings of one agent give one record. */
  private admitting: Promise<unknown> = Promise.resolve();
  private sweeping?: Disposable;

  constructor(private readonly parts: RosterParts) {}

  all(): AgentRecord[] {
    return [...this.entries.values()].map(({ record }) => record);
  }

  get(key: string | undefined): AgentRecord | undefined {
    return this.entries.get(key ?? '')?.record;
  }

  in(terminal: string | undefined): AgentRecord[] {
    return this.all().filter((record) => record.terminal === terminal);
  }

  find(sighting: Pick<Sighting, 'terminal' | 'pane'>): AgentRecord | undefined {
    return this.get(keyOf(sighting));
  }

  dispatch(key: string, event: Event): AgentRecord | undefined {
    const entry = this.entries.get(key);
    if (entry) this.step(entry, event);
    return entry?.record;
  }

  /** Asks an agent for its current state. Whoever is about to act on a state calls this first. */
  async refresh(key: string): Promise<AgentRecord | undefined> {
    await this.atMost(restoreMs, this.entries.get(key)?.observer?.refresh());
    return this.get(key);
  }

  listed(key: string): void {
    this.entries.get(key)?.observer?.listed();
  }

  called(key: string): void {
    this.entries.get(key)?.observer?.called();
  }

  /** The sighted program's record, begun afresh if another agent had its place. One in no terminal or pane has none. */
  enter(sighting: Sighting): Promise<AgentRecord | undefined> {
    return this.inTurn(() => this.admit(sighting));
  }

  /** A record for an agent that Termspan has just typed into a terminal. */
  add(fields: NewRecord): AgentRecord {
    const previous = this.entries.get(fields.key);
    if (previous) this.drop(previous, true);
    const entry = { record: newRecord(fields, this.parts.clock.now()) };
    this.entries.set(fields.key, entry);
    this.step(entry, { type: 'review' }, true);
    return entry.record;
  }

  remove(key: string): void {
    const entry = this.entries.get(key);
    if (!entry) return;
    this.drop(entry, true);
    this.parts.store.remove(entry.record);
  }

  /** Its session is shown in no tab here now. An agent in a tmux pane keeps its row. */
  detach(key: string): void {
    const { pane, agent } = this.get(key) ?? {};
    if (pane && agent) this.dispatch(key, { type: 'attached', place: nowhere });
    else this.handOver(key);
  }

  /** Lets go of a row and leaves it stored, for this window after a reload or for another. */
  handOver(key: string): void {
    const entry = this.entries.get(key);
    if (entry) this.drop(entry, false);
  }

  /** Takes up the stored rows of agents in tmux whose tab has gone, and that no window lists. */
  adopt(): Promise<void> {
    return this.inTurn(async () => {
      const { store, processes } = this.parts;
      const adopt = async (record: AgentRecord): Promise<void> => {
        const { key, pane, agent, terminal, shell } = record;
        if (!pane || !agent || this.entries.has(key) || this.parts.isElsewhere(key)) return;
        if (terminal === noTerminal || (await livenessOf(processes, shell)) === 'gone')
          await this.load(record, nowhere);
      };
      await Promise.all((await store.all()).map(adopt));
    });
  }

  /** Takes up the stored rows of a terminal that is older than this extension host. */
  restore(terminal: string): Promise<void> {
    return this.inTurn(async () => {
      const stored = await this.parts.store.all();
      const shell = this.parts.shellOf(terminal);
      const own = stored.filter(
        (record) => isSameProcess(record.shell, shell) && !this.entries.has(record.key),
      );
      await Promise.all(own.map((record) => this.load(record, { terminal, shell: record.shell })));
    });
  }

  /** A terminal has closed. At a reload its rows stay stored, and so do those of tmux panes, which live on. */
  release(terminal: string, isReloading: boolean): void {
    for (const { key, pane } of this.in(terminal)) {
      if (isReloading) this.handOver(key);
      else if (pane) this.detach(key);
      else this.remove(key);
    }
  }

  /** Asks the system whether an agent has exited or been suspended. It gives the agent `waitMs` to end. */
  async checkProcess(key: string, waitMs = 0): Promise<void> {
    const { processes, clock } = this.parts;
    const { agent, phase } = this.get(key) ?? {};
    if (!agent || phase === 'exited') return;
    const isGone = await until(
      async () => (await livenessOf(processes, agent)) === 'gone',
      waitMs,
      200,
      clock,
    );
    const info = isGone ? undefined : await processes.get(agent.pid).catch(() => undefined);
    if (!isSameProcess(this.get(key)?.agent, agent)) return;
    if (isGone) this.dispatch(key, { type: 'exited' });
    else if (info) this.dispatch(key, { type: info.stopped ? 'suspended' : 'continued' });
  }

  /** Settles once the records as they are now would outlast a crash. */
  async stored(): Promise<void> {
    await this.parts.store.flush();
  }

  /** Removes what ended agents have left on disk. */
  async sweepStored(): Promise<void> {
    const { store, missed, clock } = this.parts;
    await store.sweep();
    const transcripts = (await store.all()).flatMap(
      ({ transcript, phase }) => (phase !== 'exited' && transcript) || [],
    );
    await missed.sweep(transcripts, clock.now()).catch(() => undefined);
  }

  dispose(): void {
    this.sweeping?.dispose();
    for (const { observer, review } of this.entries.values()) {
      observer?.dispose();
      review?.dispose();
    }
    this.entries.clear();
  }

  private inTurn<T>(job: () => Promise<T>): Promise<T> {
    const result = this.admitting.then(job);
    this.admitting = result.catch((error: unknown) =>
      this.parts.log.warn(`A row was not loaded: ${messageOf(error)}`),
    );
    return result;
  }

  private async admit(sighting: Sighting): Promise<AgentRecord | undefined> {
    const { terminal, agent, pane, cwd } = sighting;
    const key = keyOf(sighting);
    const isStray = sighting.isDetached && agent?.kind && !agent.nested && !this.parts.isElsewhere(key);
    // A pane may have been attached in another window until now.
    const mayBeStored = pane && (terminal || isStray) && !this.entries.has(key);
    const stored = mayBeStored ? await this.parts.store.get(key) : undefined;
    const shell = this.parts.shellOf(terminal);
    const staysHere = pane && (isStray || this.get(key)?.agent);
    if (!shell && !staysHere) {
      // Its session has been detached, so its last tab is no longer its own.
      const last = this.get(key) ?? this.all().find((record) => isSameProcess(record.agent, agent?.process));
      if (last) this.detach(last.key);
      return undefined;
    }
    const place = terminal && shell ? { terminal, shell: refOf(shell) } : nowhere;
    if (stored) await this.load(stored, place);
    const known = this.get(key);
    const claim = known && claimOn(known, agent);
    if (claim === 'takesUp') this.dispatch(key, { type: 'started', identity: this.identityOf(agent, known) });
    if (claim) return this.dispatch(key, { type: 'attached', place });
    const identity = this.identityOf(agent);
    const name = this.parts.registry().get(identity.launchedAs ?? identity.kind)?.title ?? sighting.name;
    return this.add({ key, ...place, pane, cwd, name, ...identity });
  }

  private identityOf(
    agent: AgentProcess | undefined,
    launched?: AgentRecord,
  ): Extract<Event, { type: 'started' }>['identity'] {
    const launchedAs = agent?.wrapper?.kind ?? launched?.launchedAs ?? launched?.kind;
    const kind = agent?.kind ?? launchedAs;
    return {
      agent: agent?.process,
      startedAt: agent && startTimeOf(agent.process),
      kind,
      launchedAs: launchedAs === kind || builtInAgent(launchedAs) ? undefined : launchedAs,
      connectBy: builtInAgent(kind) && this.parts.clock.now() + connectMs,
    };
  }

  /** The record is shown only once its agent has been asked, so that a stale state neither shows nor alerts. */
  private async load(stored: AgentRecord, place: Place): Promise<void> {
    const startedAt = stored.startedAt ?? (stored.agent && startTimeOf(stored.agent));
    const entry: Entry = { record: { ...stored, startedAt } };
    const isGone = stored.agent && (await livenessOf(this.parts.processes, stored.agent)) === 'gone';
    if (!isGone) entry.observer = this.observerFor(entry);
    const reports = (await this.atMost(restoreMs, entry.observer?.read())) ?? [];
    const hasClosed = place !== nowhere && !this.parts.shellOf(place.terminal);
    if (this.entries.has(stored.key) || hasClosed) return entry.observer?.dispose();
    this.entries.set(stored.key, entry);
    if (isGone) this.step(entry, { type: 'exited' });
    if (this.entries.has(stored.key)) this.step(entry, { type: 'restored', place, reports }, true);
  }

  private step(entry: Entry, event: Event, isNew = false): void {
    const before = entry.record;
    const { record, effects } = reduce(before, event, this.parts.clock.now());
    const hasChanged = isNew || !isSameData(before, record);
    if (hasChanged) entry.record = record;
    entry.review?.dispose();
    for (const effect of effects) this.carryOut(entry, effect);
    if (!hasChanged) return;
    const hasExited = record.phase === 'exited' && before.phase !== 'exited';
    if (hasExited || (before.agent && !isSameProcess(before.agent, record.agent))) this.ended.fire(before);
    // No event closes a pane's row, as closing a terminal does.
    if (record.phase === 'exited' && record.pane) return this.remove(record.key);
    this.parts.store.save(record);
    this.remember(entry);
    this.observe(entry);
    void this.examine(entry);
    if (!isNew && record.toldAt.prompt !== before.toldAt.prompt) this.prompted.fire(record);
    if (before.terminal !== record.terminal) this.changed.fire(before.terminal);
    this.changed.fire(record.terminal);
  }

  private carryOut(entry: Entry, effect: Effect): void {
    const { clock, log } = this.parts;
    const { key, terminal, pane, kind = 'a program' } = entry.record;
    switch (effect.type) {
      case 'log': {
        const { to, source, rule } = effect.change;
        const where = [terminal, pane && `pane ${pane.id}`].filter(Boolean).join(', ');
        return log.info(
          `${kind} in ${where}: ${looks[effect.from].words} → ${looks[to].words}, by ${source}: ${rule}.`,
        );
      }
      case 'review':
        entry.review = clock.after(effect.at - clock.now(), () => this.step(entry, { type: 'review' }));
        return;
      case 'alert':
        // A listener may dispatch, which must wait until this step is over.
        return queueMicrotask(() => this.stopped.fire({ key, kind: effect.kind }));
      case 'recall':
        void this.recall(entry, effect.conversation);
    }
  }

  private async recall(entry: Entry, conversation: string): Promise<void> {
    entry.recalling = conversation;
    const { kind, key } = entry.record;
    const stored = await this.parts.conversations.find(kind, conversation);
    if (entry.recalling !== conversation || this.entries.get(key) !== entry) return;
    entry.recalling = undefined;
    if (stored)
      this.step(entry, { type: 'recalled', conversation, title: stored.title, by: stored.titledBy });
    this.remember(entry);
  }

  private remember({ record, recalling }: Entry): void {
    const { kind, launchedAs, conversation, title, titledBy } = record;
    if (recalling || !kind || !conversation || !title) return;
    const cwd = conversation.folder ?? record.cwd;
    this.parts.conversations.remember(
      { kind, id: conversation.id, title, titledBy, cwd, launchedAs, env: record.launch?.env },
      this.parts.clock.now(),
    );
  }

  private async examine(entry: Entry): Promise<void> {
    const { key, agent, shell, kind, launch, phase } = entry.record;
    if (!agent || !kind || launch || phase === 'exited' || isSameProcess(entry.examining, agent)) return;
    entry.examining = agent;
    const facts = await launchFactsOf(kind, { agent, shell }, this.parts.processes);
    if (entry.examining === agent) entry.examining = undefined;
    if (isSameProcess(this.get(key)?.agent, agent)) this.dispatch(key, { type: 'examined', launch: facts });
  }

  private observe(entry: Entry): void {
    const { agent, phase } = entry.record;
    if (entry.observer && (phase === 'exited' || !isSameProcess(entry.observer.agent, agent))) {
      entry.observer.dispose(true);
      entry.observer = undefined;
    }
    if (entry.observer) entry.observer.keepUp();
    else void (entry.observer = this.observerFor(entry))?.refresh();
    if (agent && phase !== 'exited') this.sweeping ??= this.parts.pace.after(sweepMs, () => this.sweep());
  }

  private observerFor(entry: Entry): Observer | undefined {
    const { agent, kind, phase, key } = entry.record;
    const adapter = builtInAgent(kind);
    if (!agent || !adapter || phase === 'exited') return undefined;
    return new Observer(
      agent,
      adapter,
      {
        record: () => entry.record,
        isAnothers: (id) =>
          this.neighboursOf(entry.record).some(({ conversation }) => conversation?.id === id),
        report: (reports) =>
          this.entries.get(key) === entry && this.step(entry, { type: 'reported', reports }),
      },
      this.parts,
    );
  }

  /** The other agents, with those that have only just exited beside it, whose files still look current. */
  private neighboursOf({ key, startedAt = 0 }: AgentRecord): AgentRecord[] {
    const earliest = Math.max(startedAt, this.parts.clock.now() - justExitedMs);
    return this.all().filter(
      (other) => other.key !== key && (other.phase !== 'exited' || other.since > earliest),
    );
  }

  private sweep(): void {
    const live = this.all().filter(({ agent, phase }) => agent && phase !== 'exited');
    for (const { key, agent, phase } of live)
      if (phase === 'suspended' || !isRunning(agent?.pid ?? 0)) void this.checkProcess(key);
    this.sweeping = live.length > 0 ? this.parts.pace.after(sweepMs, () => this.sweep()) : undefined;
  }

  private drop(entry: Entry, hasEnded: boolean): void {
    entry.observer?.dispose(hasEnded);
    entry.review?.dispose();
    this.entries.delete(entry.record.key);
    if (hasEnded) this.ended.fire(entry.record);
    this.changed.fire(entry.record.terminal);
  }

  private atMost<T>(ms: number, work: Promise<T> | undefined): Promise<T | undefined> {
    return new Promise((resolve) => {
      const timer = this.parts.clock.after(ms, () => resolve(undefined));
      void Promise.resolve(work)
        .then(resolve)
        .finally(() => timer.dispose());
    });
  }
}

export function keyOf({ pane, terminal }: Pick<Sighting, 'terminal' | 'pane'>): string {
  return pane ? `${pane.socket}:${pane.id}` : (terminal ?? '');
}

/** How a program stands to the record in its place. Nothing means that it is another agent, which starts afresh. */
function claimOn(known: AgentRecord, agent: AgentProcess | undefined): 'shares' | 'takesUp' | undefined {
  if (known.phase === 'exited') return undefined;
  if (!agent || agent.nested || isSameProcess(known.agent, agent.process)) return 'shares';
  // A launch makes its record before there is a process, and a wrapper script comes before its agent.
  if (known.agent ? isSameProcess(known.agent, agent.wrapper?.process) : known.kind !== undefined)
    return 'takesUp';
  // Of two programs that are alive in one terminal, the newer has the record, unless the older has been brought back.
  const isOlder = known.agent && Number(agent.process.start) <= Number(known.agent.start);
  return isOlder && known.phase !== 'suspended' && isRunning(known.agent.pid) ? 'shares' : undefined;
}
