import type { Adapter } from '../agents/adapter';
import { accountOf, isAloneIn, isPartOf, startOfCommand } from '../agents/processes';
import type { Report } from '../agents/report';
import type { Account, Subject } from '../agents/subject';
import type { Clock } from '../base/clock';
import { messageOf } from '../base/errors';
import type { Disposable } from '../base/events';
import { parseObject } from '../base/json';
import type { Log } from '../base/log';
import type { Pace } from '../base/pace';
import { startTimeOf } from '../system/processes/start-time';
import type { ProcessRef, ProcessTable } from '../system/processes/table';
import { leadingTurn } from './judge';
import { eventsIn, type MissedHooks } from './missed-hooks';
import { type AgentRecord, isOpen } from './record';
import { WatchedFiles } from './watched-files';

export interface ObserverParts {
  processes: ProcessTable;
  clock: Clock;
  pace: Pace;
  log: Log;
  missed: MissedHooks;
  /** The window's own account, which stands in when an agent's environment cannot be read. */
  account: Account;
  /** The folder of an adapter's installed files. */
  folderOf(kind: string): string;
}

/** What an observer knows of the roster. */
export interface ObserverHost {
  record(): AgentRecord;
  isAnothers(conversation: string): boolean;
  report(reports: Report[]): void;
}

/** A transcript grows with every step of a turn, and reading each one would compete with the agent for a core. */
const logThrottleMs = 250;
/** macOS and Windows can leave a write unreported while its file stays open, so an open turn is also polled. */
const pollMs = 1_000;

/** Asks one agent's adapter for its current state, whenever the files that it reads change. */
export class Observer implements Disposable {
  private readonly files = new WatchedFiles((isLog) => this.readIn(isLog ? this.throttleLeft() : 0));
  private readonly owned = new Map<number, boolean>();
  private account?: Account;
  private followedTranscript?: string;
  private hasJustListed = false;
  private calledAt?: number;
  private readAt = 0;
  private timer?: Disposable & { at: number };
  private poll?: Disposable;
  private queue: Promise<unknown> = Promise.resolve();
  private nextRefresh?: Promise<void>;
  private isDisposed = false;

  constructor(
    readonly agent: ProcessRef,
    private readonly adapter: Adapter,
    private readonly host: ObserverHost,
    private readonly parts: ObserverParts,
  ) {}

  /** Reads the agent's current state. It never rejects. */
  read(): Promise<Report[]> {
    const reading = this.queue.then(() => this.readNow());
    this.queue = reading;
    return reading;
  }

  /**
   * Reads the current state and reports it to the roster. Calls that come before a reading starts share that reading.
   */
  refresh(): Promise<void> {
    this.nextRefresh ??= this.queue.then(async () => {
      this.nextRefresh = undefined;
      const before = this.host.record().conversation?.id;
      const reports = await this.read();
      if (this.isDisposed) return;
      // A hook has changed the conversation meanwhile, so these reports are about the previous one.
      if (this.host.record().conversation?.id !== before) return this.readIn(0);
      this.host.report(reports);
      this.recordChanged();
    });
    return this.nextRefresh;
  }

  /** The agent has asked for the list of tools, as some do when they open a conversation. */
  listed(): void {
    this.hasJustListed = !isOpen(leadingTurn(this.host.record().evidence));
    this.readIn(0);
  }

  called(): void {
    this.calledAt = this.parts.clock.now();
  }

  /** Schedules the next reading: at once if the transcript has changed, and after a pause while a turn is open. */
  recordChanged(): void {
    if (this.isDisposed) return;
    const { phase, evidence, transcript } = this.host.record();
    if (transcript !== this.followedTranscript && this.adapter.observe?.hook) this.readIn(0);
    else if (phase === 'working' || phase === 'needs_you' || (isOpen(evidence.turn) && phase === 'unknown'))
      this.poll ??= this.parts.pace.after(pollMs, () => {
        this.poll = undefined;
        this.readIn(0);
      });
  }

  /** `hasEnded` is false for an agent that a window may load again. */
  dispose(hasEnded = false): void {
    this.isDisposed = true;
    this.timer?.dispose();
    this.poll?.dispose();
    this.files.dispose();
    if (hasEnded && this.followedTranscript)
      this.parts.missed.close(this.followedTranscript).catch(() => undefined);
  }

  private throttleLeft(): number {
    return Math.min(logThrottleMs, Math.max(0, this.readAt + logThrottleMs - this.parts.clock.now()));
  }

  private readIn(ms: number): void {
    const { clock } = this.parts;
    const at = clock.now() + ms;
    if (this.isDisposed || (this.timer && this.timer.at <= at)) return;
    this.timer?.dispose();
    const timer = clock.after(ms, () => {
      this.timer = undefined;
      void this.refresh();
    });
    this.timer = { at, dispose: () => timer.dispose() };
  }

  private async readNow(): Promise<Report[]> {
    const { observe } = this.adapter;
    this.readAt = this.parts.clock.now();
    try {
      return await this.files.during(async () => [
        ...(await this.missedHooks()),
        ...((await observe?.current?.(await this.subject())) ?? []),
      ]);
    } catch (error) {
      this.parts.log.warn(`The state of process ${this.agent.pid} was not read: ${messageOf(error)}`);
      return [];
    }
  }

  private async missedHooks(): Promise<Report[]> {
    const { missed } = this.parts;
    const { observe } = this.adapter;
    const { transcript } = this.host.record();
    if (!observe?.hook || this.isDisposed) return [];
    if (transcript !== this.followedTranscript) {
      const earlier = this.followedTranscript;
      this.followedTranscript = transcript;
      if (earlier) await missed.close(earlier);
      if (transcript) await missed.open(transcript);
    }
    const file = transcript && (await this.files.text(missed.pathOf(transcript)));
    return eventsIn((file && parseObject(file.text)) || {}).flatMap(({ at, input }): Report[] => {
      const facts = observe.hook?.(input);
      return facts ? [{ ...facts, source: 'hook', at }] : [];
    });
  }

  private async subject(): Promise<Subject> {
    const { agent, adapter, files, hasJustListed } = this;
    const { processes, clock } = this.parts;
    this.hasJustListed = false;
    this.account ??= await accountOf(
      agent.pid,
      adapter.observe?.variables ?? [],
      processes,
      this.parts.account,
    );
    const { startedAt = startTimeOf(agent), cwd, conversation, transcript, evidence } = this.host.record();
    const { activity, turnBeganAt } = evidence;
    return {
      ...this.account,
      now: clock.now(),
      startedAt,
      cwd,
      conversation,
      transcript,
      busyAt: activity?.is === 'busy' ? activity.since : turnBeganAt,
      hasJustListed,
      calledAt: this.calledAt,
      folder: this.parts.folderOf(adapter.id),
      files,
      owns: (pid) => this.owns(pid),
      startOf: (command, since) => startOfCommand({ command, since }, agent, adapter, processes),
      isAlone: async () => cwd !== undefined && isAloneIn(cwd, agent, adapter, processes),
      isAnothers: (id) => this.host.isAnothers(id),
    };
  }

  private async owns(pid: number): Promise<boolean> {
    const isOwn =
      this.owned.get(pid) ?? (await isPartOf(this.agent, this.adapter, pid, this.parts.processes));
    this.owned.set(pid, isOwn);
    return isOwn;
  }
}
