import { builtInAgent } from '../agents/registry';
import type { Disposable } from '../base/events';
import { isSameProcess, type ProcessRef } from '../system/processes/table';
import type { Conversations } from './conversations';
import { launchFactsOf } from './launch-facts';
import { Observer, type ObserverParts } from './observer';
import type { AgentRecord } from './record';
import type { Event, Records } from './reduce';

export interface TrackingParts extends ObserverParts {
  conversations: Conversations;
}

/** What a tracked agent needs of the roster. */
export interface TrackingHost extends Records {
  /** False while the agent is being loaded, and once it has been dropped or replaced. */
  isListed(tracked: TrackedAgent): boolean;
  step(tracked: TrackedAgent, event: Event): void;
}

const justExitedMs = 30_000;

/**
 * One agent's current record, and the background work that is done for it: watching its files, reading how it was
 * launched, and keeping its conversation's title. Whatever that work finds goes to the roster as an event.
 */
export class TrackedAgent {
  observer?: Observer;
  private recheckTimer?: Disposable;
  /** The conversation whose stored title is being looked up. That title must not be overwritten meanwhile. */
  private recalling?: string;
  /** The process whose launch is being read. */
  private examining?: ProcessRef;

  /** Only the roster assigns `record`, with the result of `reduce`. */
  constructor(
    public record: AgentRecord,
    private readonly roster: TrackingHost,
    private readonly parts: TrackingParts,
  ) {}

  scheduleRecheck(at: number): void {
    const { clock } = this.parts;
    this.recheckTimer = clock.after(at - clock.now(), () => this.roster.step(this, { type: 'recheck' }));
  }

  cancelRecheck(): void {
    this.recheckTimer?.dispose();
  }

  /** Offers the record the title that this conversation had before. */
  async recallTitle(conversation: string): Promise<void> {
    this.recalling = conversation;
    const stored = await this.parts.conversations.find(this.record.kind, conversation);
    if (this.recalling !== conversation || !this.roster.isListed(this)) return;
    this.recalling = undefined;
    if (stored)
      this.roster.step(this, { type: 'recalled', conversation, title: stored.title, by: stored.titledBy });
    this.rememberTitle();
  }

  rememberTitle(): void {
    const { kind, launchedAs, conversation, title, titledBy, launch } = this.record;
    if (this.recalling || !kind || !conversation || !title) return;
    const cwd = conversation.folder ?? this.record.cwd;
    this.parts.conversations.remember(
      { kind, id: conversation.id, title, titledBy, cwd, launchedAs, env: launch?.env },
      this.parts.clock.now(),
    );
  }

  /** Reads the command line and the environment of the agent's process, unless the record has them already. */
  async examineLaunch(): Promise<void> {
    const { key, agent, shell, kind, launch, phase } = this.record;
    if (!agent || !kind || launch || phase === 'exited' || isSameProcess(this.examining, agent)) return;
    this.examining = agent;
    const facts = await launchFactsOf(kind, { agent, shell }, this.parts.processes);
    if (this.examining === agent) this.examining = undefined;
    if (isSameProcess(this.roster.get(key)?.agent, agent))
      this.roster.dispatch(key, { type: 'examined', launch: facts });
  }

  /** Only a built-in agent whose process runs gets an observer. */
  startObserver(): void {
    const { agent, kind, phase } = this.record;
    const adapter = builtInAgent(kind);
    if (!agent || !adapter || phase === 'exited') return;
    this.observer = new Observer(
      agent,
      adapter,
      {
        record: () => this.record,
        isAnothers: (id) => this.neighbours().some(({ conversation }) => conversation?.id === id),
        report: (reports) => {
          if (this.roster.isListed(this)) this.roster.step(this, { type: 'reported', reports });
        },
      },
      this.parts,
    );
  }

  /** Starts, replaces or ends the observer, so that it follows the process that the record names now. */
  updateObserver(): void {
    const { agent, phase } = this.record;
    if (this.observer && (phase === 'exited' || !isSameProcess(this.observer.agent, agent))) {
      this.observer.dispose(true);
      this.observer = undefined;
    }
    if (this.observer) this.observer.recordChanged();
    else {
      this.startObserver();
      void this.refresh();
    }
  }

  refresh(): Promise<void> | undefined {
    return this.observer?.refresh();
  }

  /** `hasEnded` is false for an agent that a window may load again. */
  dispose(hasEnded = false): void {
    this.observer?.dispose(hasEnded);
    this.cancelRecheck();
  }

  /** The window's other agents. One that has only just exited counts too, because its files still look current. */
  private neighbours(): AgentRecord[] {
    const { key, startedAt = 0 } = this.record;
    const earliest = Math.max(startedAt, this.parts.clock.now() - justExitedMs);
    return this.roster
      .all()
      .filter((other) => other.key !== key && (other.phase !== 'exited' || other.since > earliest));
  }
}
