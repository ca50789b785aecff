import { type Disposable, Emitter } from '../base/events';
import { isSameData } from '../base/json';
import { startTimeOf } from '../system/processes/start-time';
import { isSameProcess, livenessOf } from '../system/processes/table';
import { Admission, type AdmissionParts } from './admission';
import { ProcessMonitor } from './process-monitor';
import { type AgentRecord, type AlertKind, type NewRecord, newRecord, nowhere, type Place } from './record';
import { type Effect, type Event, type Records, reduce } from './reduce';
import { keyOf, type Sighting } from './sighting';
import { looks } from './summary';
import { TrackedAgent, type TrackingHost, type TrackingParts } from './tracked-agent';

export { keyOf };

export interface RosterParts extends AdmissionParts, TrackingParts {}

/** How long to wait for an agent's current state. Its files may be on a network drive that has stopped answering. */
const maxReadMs = 2_000;

/** The agents of this window. Tabs, alerts, views and tools all read from here, and change it only by events. */
export class Roster implements Disposable {
  private readonly agents = new Map<string, TrackedAgent>();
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
  private readonly admission: Admission;
  private readonly monitor: ProcessMonitor;
  private readonly trackingHost: TrackingHost;

  constructor(private readonly parts: RosterParts) {
    const records: Records = {
      all: () => this.all(),
      get: (key) => this.get(key),
      dispatch: (key, event) => this.dispatch(key, event),
    };
    this.monitor = new ProcessMonitor(records, parts);
    this.admission = new Admission(
      {
        ...records,
        add: (fields) => this.add(fields),
        detach: (key) => this.detach(key),
        load: (stored, place) => this.load(stored, place),
      },
      parts,
    );
    this.trackingHost = {
      ...records,
      isListed: (tracked) => this.agents.get(tracked.record.key) === tracked,
      step: (tracked, event) => this.step(tracked, event),
    };
  }

  all(): AgentRecord[] {
    return [...this.agents.values()].map(({ record }) => record);
  }

  get(key: string | undefined): AgentRecord | undefined {
    return this.agents.get(key ?? '')?.record;
  }

  in(terminal: string | undefined): AgentRecord[] {
    return this.all().filter((record) => record.terminal === terminal);
  }

  find(sighting: Pick<Sighting, 'terminal' | 'pane'>): AgentRecord | undefined {
    return this.get(keyOf(sighting));
  }

  dispatch(key: string, event: Event): AgentRecord | undefined {
    const tracked = this.agents.get(key);
    if (tracked) this.step(tracked, event);
    return tracked?.record;
  }

  /** Reads an agent's current state from its files. Whoever is about to act on a state calls this first. */
  async refresh(key: string): Promise<AgentRecord | undefined> {
    await this.withTimeout(maxReadMs, this.agents.get(key)?.refresh());
    return this.get(key);
  }

  /** Notes that the agent has asked for the list of tools. */
  listed(key: string): void {
    this.agents.get(key)?.observer?.listed();
  }

  /** Notes that the agent has called one of Termspan's tools. */
  called(key: string): void {
    this.agents.get(key)?.observer?.called();
  }

  /**
   * Gives the record of a sighted program, which is a new one if another agent had its place. A program that runs in
   * no terminal or pane gets none.
   */
  enter(sighting: Sighting): Promise<AgentRecord | undefined> {
    return this.admission.enter(sighting);
  }

  /** Makes a record, as for an agent that Termspan has just launched. It replaces any record with the same key. */
  add(fields: NewRecord): AgentRecord {
    const previous = this.agents.get(fields.key);
    if (previous) this.drop(previous, true);
    const tracked = this.track(newRecord(fields, this.parts.clock.now()));
    this.agents.set(fields.key, tracked);
    this.step(tracked, { type: 'recheck' }, true);
    return tracked.record;
  }

  remove(key: string): void {
    const tracked = this.agents.get(key);
    if (!tracked) return;
    this.drop(tracked, true);
    this.parts.store.remove(tracked.record);
  }

  /** Notes that no tab of this window shows the program any more. An agent in a tmux pane stays listed. */
  detach(key: string): void {
    const { pane, agent } = this.get(key) ?? {};
    if (pane && agent) this.dispatch(key, { type: 'attached', place: nowhere });
    else this.handOver(key);
  }

  /** Stops listing an agent but leaves its row stored, for another window or for this one after a reload. */
  handOver(key: string): void {
    const tracked = this.agents.get(key);
    if (tracked) this.drop(tracked, false);
  }

  /** Loads the stored rows of agents in tmux whose tab has gone, and that no window lists. */
  adopt(): Promise<void> {
    return this.admission.adopt();
  }

  /** Loads the stored rows of a terminal that is older than this extension host. */
  restore(terminal: string): Promise<void> {
    return this.admission.restore(terminal);
  }

  /** Lets go of a closed terminal. At a reload its rows stay stored, and so do those of tmux panes, which live on. */
  release(terminal: string, isReloading: boolean): void {
    for (const { key, pane } of this.in(terminal)) {
      if (isReloading) this.handOver(key);
      else if (pane) this.detach(key);
      else this.remove(key);
    }
  }

  /** Asks the system whether an agent has exited or been suspended. It gives the agent `waitMs` to end. */
  checkProcess(key: string, waitMs = 0): Promise<void> {
    return this.monitor.check(key, waitMs);
  }

  /** Settles once the records as they are now would outlast a crash. */
  async stored(): Promise<void> {
    await this.parts.store.flush();
  }

  /** Removes what ended agents have left on disk. */
  async sweepStored(): Promise<void> {
    const { store, missed, clock } = this.parts;
    await store.sweep();
    const transcripts = (await store.all()).flatMap(({ transcript, phase }) =>
      phase !== 'exited' && transcript ? [transcript] : [],
    );
    await missed.sweep(transcripts, clock.now()).catch(() => undefined);
  }

  dispose(): void {
    this.monitor.dispose();
    for (const tracked of this.agents.values()) tracked.dispose();
    this.agents.clear();
  }

  private track(record: AgentRecord): TrackedAgent {
    return new TrackedAgent(record, this.trackingHost, this.parts);
  }

  /** The record is listed only after its agent's files have been read, so that a stale state neither shows nor alerts. */
  private async load(stored: AgentRecord, place: Place): Promise<void> {
    const startedAt = stored.startedAt ?? (stored.agent && startTimeOf(stored.agent));
    const tracked = this.track({ ...stored, startedAt });
    const isGone = stored.agent && (await livenessOf(this.parts.processes, stored.agent)) === 'gone';
    if (!isGone) tracked.startObserver();
    const reports = (await this.withTimeout(maxReadMs, tracked.observer?.read())) ?? [];
    const hasClosed = place !== nowhere && !this.parts.shellOf(place.terminal);
    if (this.agents.has(stored.key) || hasClosed) {
      tracked.dispose();
      return;
    }
    this.agents.set(stored.key, tracked);
    if (isGone) this.step(tracked, { type: 'exited' });
    if (this.agents.has(stored.key)) this.step(tracked, { type: 'restored', place, reports }, true);
  }

  /** Reduces one event, carries out its effects, and stores and announces the record if it has changed. */
  private step(tracked: TrackedAgent, event: Event, isNew = false): void {
    const before = tracked.record;
    const { record, effects } = reduce(before, event, this.parts.clock.now());
    const hasChanged = isNew || !isSameData(before, record);
    if (hasChanged) tracked.record = record;
    tracked.cancelRecheck();
    for (const effect of effects) this.carryOut(tracked, effect);
    if (!hasChanged) return;
    const hasExited = record.phase === 'exited' && before.phase !== 'exited';
    if (hasExited || (before.agent && !isSameProcess(before.agent, record.agent))) this.ended.fire(before);
    // A terminal's record goes when the terminal closes. A pane has no such event, so its record goes now.
    if (record.phase === 'exited' && record.pane) {
      this.remove(record.key);
      return;
    }
    this.parts.store.save(record);
    tracked.rememberTitle();
    tracked.updateObserver();
    this.monitor.watch(tracked.record);
    void tracked.examineLaunch();
    if (!isNew && record.toldAt.prompt !== before.toldAt.prompt) this.prompted.fire(record);
    if (before.terminal !== record.terminal) this.changed.fire(before.terminal);
    this.changed.fire(record.terminal);
  }

  private carryOut(tracked: TrackedAgent, effect: Effect): void {
    const { key, terminal, pane, kind = 'a program' } = tracked.record;
    switch (effect.type) {
      case 'log': {
        const { to, source, rule } = effect.change;
        const where = [terminal, pane && `pane ${pane.id}`].filter(Boolean).join(', ');
        this.parts.log.info(
          `${kind} in ${where}: ${looks[effect.from].words} → ${looks[to].words}, by ${source}: ${rule}.`,
        );
        break;
      }
      case 'recheck':
        tracked.scheduleRecheck(effect.at);
        break;
      case 'alert':
        // A listener may dispatch an event, which must wait until this step is over.
        queueMicrotask(() => this.stopped.fire({ key, kind: effect.kind }));
        break;
      case 'recall':
        void tracked.recallTitle(effect.conversation);
    }
  }

  private drop(tracked: TrackedAgent, hasEnded: boolean): void {
    tracked.dispose(hasEnded);
    this.agents.delete(tracked.record.key);
    if (hasEnded) this.ended.fire(tracked.record);
    this.changed.fire(tracked.record.terminal);
  }

  /** Gives nothing if `work` takes longer than `ms`. */
  private withTimeout<T>(ms: number, work: Promise<T> | undefined): Promise<T | undefined> {
    return new Promise((resolve) => {
      const timer = this.parts.clock.after(ms, () => resolve(undefined));
      void Promise.resolve(work)
        .then(resolve)
        .finally(() => timer.dispose());
    });
  }
}
