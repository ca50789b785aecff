import type { Clock } from '../../base/clock';
import { until } from '../../base/until';

/** Whether the editor shows title sequences: in any terminal, in one that it takes for an agent's, or in none. */
export type SequenceSupport = 'always' | 'forAgents' | 'never';

/** One terminal's tab in the editor. */
export interface TabHost {
  name(): string;
  support(): SequenceSupport;
  /** The terminal is older than this extension host, so it may show one of our titles already. */
  restored: boolean;
  /** Sets these titles in turn, as a program in the terminal would. False if they could not be written. */
  write(titles: string[]): Promise<boolean>;
  /** Resolves once the editor has dealt with all that it was sent before. */
  roundTrip(): Promise<unknown>;
  /** Renames the tab for good, which works only while it is active. `name` is asked at the last moment. */
  pin(name: () => string | undefined): Promise<string | undefined>;
  /** Is told whether a title that was written appeared. */
  reportEcho(appeared: boolean): void;
}

export interface DesiredTitle {
  text: string;
  /** Goes before the text, on a tab that is not pinned. */
  mark?: string;
  /** A pin cannot be taken back, so each title says when it is worth one. */
  pinWhen: 'never' | 'noEcho' | 'noEchoOrOverwritten';
  /** False once its agent has exited, which the tab can show before the roster knows. */
  isCurrent(): Promise<boolean>;
}

export type TabState =
  /** Nothing of ours is on the tab. */
  | { is: 'ordinary' }
  | { is: 'shown'; sequence: string }
  /** The program overwrites the title so often that answering would flicker. `name` is the last that it wrote. */
  | { is: 'contested'; name: string; since: number }
  /** The title was written, or could not be, and did not appear. */
  | { is: 'noEcho'; sequence: string; retryAt: number[] }
  | { is: 'pinned'; text: string }
  /** The user has renamed the tab, which pins it. That name stays until the text changes. */
  | { is: 'renamed'; text: string };

/**
 * VS Code 1.139 shows sequences only in a terminal that it takes for an agent's, which a title that matches
 * /claude\s*code/i makes it do. It forgets that at a reload, and when a shell comes to the foreground.
 */
export const primer = 'Claude Code';
/** The editor ignores an empty title, but trims a blank one to nothing and shows the process instead. */
const blank = ' ';

/** A busy editor can be slow to echo a title, and a pin cannot be taken back. */
const echoMs = 1_200;
const secondEchoMs = 400;
const retryAfterMs = [2_000, 10_000];
/** This many overwritten titles within this time make a contest, which a pause ends. */
const contest = { overwrites: 4, withinMs: 2_500, pauseMs: 700 };
/** A title counts as shown only once nothing has overwritten it for this long. */
const steadyMs = 250;
const maxHoldMs = 1_500;

/** Puts the desired title on one tab and keeps it there: by escape sequence, and failing that by a pin. */
export class TabTitle {
  state: TabState = { is: 'ordinary' };
  private desired?: DesiredTitle;
  /** The last few titles that were written. */
  private written: string[] = [];
  private overwrittenAt: number[] = [];
  private steadySince = 0;
  private queue: Promise<unknown> = Promise.resolve();
  private nextUpdate?: Promise<void>;

  constructor(
    private readonly host: TabHost,
    private readonly clock: Clock,
  ) {}

  /** With no title, a tab that is not pinned gets its ordinary name back. */
  want(desired: DesiredTitle | undefined): Promise<void> {
    this.desired = desired;
    return this.update();
  }

  /** Brings the tab in line with the desired title. Calls that pile up share one attempt. */
  update(): Promise<void> {
    return (this.nextUpdate ??= this.enqueue(() => {
      this.nextUpdate = undefined;
      return this.apply();
    }));
  }

  /** The editor has no event for a changed name, so this is called regularly while `isWatched`. */
  async check(): Promise<void> {
    if (this.needsUpdate()) await this.update();
  }

  get isWatched(): boolean {
    const { state } = this;
    return (
      state.is === 'shown' || state.is === 'contested' || (state.is === 'noEcho' && state.retryAt.length > 0)
    );
  }

  /** Tries a sequence again, as after a change of settings. */
  retry(): Promise<void> {
    if (this.state.is === 'noEcho') this.state = { is: 'ordinary' };
    return this.update();
  }

  /** Whether the tab shows `text`. A title that may be overwritten at once is watched for a moment first. */
  async holds(text: string): Promise<boolean> {
    const settled = async (): Promise<boolean> => {
      await this.check();
      return this.state.is !== 'shown' || this.clock.now() - this.steadySince >= steadyMs;
    };
    await until(settled, maxHoldMs, 20, this.clock);
    const { is } = this.state;
    if (is === 'contested') return false;
    return is === 'shown' ? this.desired?.text === text && !this.needsUpdate() : this.host.name() === text;
  }

  /** Writes a test title, tells whether it appeared, and puts back what belongs there. */
  async probe(title: string): Promise<boolean> {
    const appeared = await this.enqueue(async () => {
      const outcome = await this.send(title, echoMs);
      if (this.state.is === 'shown') this.state = { is: 'ordinary' };
      return outcome !== 'noEcho';
    });
    await this.retry();
    return appeared;
  }

  /** The terminal's output brings our own titles back too. */
  wrote(title: string): boolean {
    return title === primer || title === blank || this.written.includes(title);
  }

  private needsUpdate(): boolean {
    const { state, host, clock } = this;
    switch (state.is) {
      case 'shown':
        return !host.name().includes(state.sequence);
      case 'contested':
        return host.name() !== state.name || clock.now() - state.since >= contest.pauseMs;
      case 'noEcho':
        return clock.now() >= (state.retryAt[0] ?? Infinity);
      default:
        return false;
    }
  }

  private async apply(): Promise<void> {
    const { desired } = this;
    if (!desired) return this.clear();
    const { state } = this;
    if (state.is !== 'pinned' && state.is !== 'renamed') await this.applySequence(desired);
    if (this.wantsPin(desired) && (await desired.isCurrent())) await this.pin(desired.text);
  }

  private async clear(): Promise<void> {
    if (this.written.length > 0) await this.host.write([blank]);
    this.written = [];
    this.overwrittenAt = [];
    this.state = this.state.is === 'pinned' ? { is: 'pinned', text: '' } : { is: 'ordinary' };
  }

  private async applySequence(desired: DesiredTitle): Promise<void> {
    const { state, host, clock } = this;
    const sequence = desired.mark ? `${desired.mark} ${desired.text}` : desired.text;
    const before = host.name();
    const due = this.needsUpdate();
    if (state.is === 'contested') {
      if (before !== state.name) this.state = { is: 'contested', name: before, since: clock.now() };
      if (before !== state.name || !due) return;
      this.overwrittenAt = [];
    }
    if ((state.is === 'shown' || state.is === 'noEcho') && state.sequence === sequence && !due) return;
    const wasOverwritten = state.is === 'shown' && due;
    // Priming a shell's prompt would make the editor show the shell's own titles.
    if (due && !(await desired.isCurrent())) return this.clear();
    if (wasOverwritten && this.noteOverwrite()) return;

    const outcome = await this.send(sequence, state.is === 'noEcho' ? secondEchoMs : echoMs);
    if (outcome !== 'noEcho') {
      if (state.is !== 'shown') this.steadySince = clock.now();
      // If it was overwritten before it was seen, the next check counts that.
      this.state = { is: 'shown', sequence };
    } else if (wasOverwritten) {
      // A name that came by itself, and that no sequence moves, is the user's.
      this.state = { is: 'renamed', text: desired.text };
    } else if (state.is === 'shown') {
      // It still shows our last title, so the editor is only behind with the terminal's output.
      this.state = { is: 'shown', sequence };
    } else {
      const delays = host.support() === 'never' ? [] : retryAfterMs;
      const retryAt = state.is === 'noEcho' ? state.retryAt : delays.map((ms) => clock.now() + ms);
      this.state = { is: 'noEcho', sequence, retryAt: retryAt.filter((at) => at > clock.now()) };
    }
  }

  /** True if this one makes it a contest. */
  private noteOverwrite(): boolean {
    const now = this.clock.now();
    this.steadySince = now;
    this.overwrittenAt = [...this.overwrittenAt.filter((at) => now - at < contest.withinMs), now];
    if (this.overwrittenAt.length < contest.overwrites) return false;
    this.state = { is: 'contested', name: this.host.name(), since: now };
    return true;
  }

  /** Writes a title and waits for the tab to show it. `overwritten` means that it showed another instead. */
  private async send(title: string, waitMs: number): Promise<'echo' | 'overwritten' | 'noEcho'> {
    const { host, clock, state } = this;
    if (host.support() === 'never') return 'noEcho';
    const before = host.name();
    const isPrimed = host.support() === 'always' || (state.is === 'shown' && before.includes(state.sequence));
    const wasThere =
      host.restored && this.written.length === 0 && host.support() === 'always' && before.includes(title);
    this.written = [...this.written.slice(-3), title];
    // The user's setting may put other things around the sequence.
    const echoed = (): boolean =>
      host.name() === title || (host.name() !== before && host.name().includes(title));
    const moved = (): boolean => echoed() || (host.name() !== before && host.name() !== primer);

    if (!(await host.write(isPrimed ? [title] : [primer, title]))) return 'noEcho';
    if (!wasThere && !(await until(moved, waitMs, 10, clock))) {
      // A stalled window would pass for one that ignores titles, and a new terminal may miss its first.
      await host.roundTrip();
      await host.write(host.support() === 'always' ? [title] : [primer, title]);
      await until(moved, secondEchoMs, 10, clock);
    }
    const appeared = wasThere || (await until(echoed, moved() ? 100 : 0, 10, clock));
    if (!appeared && moved()) return 'overwritten';
    host.reportEcho(appeared);
    return appeared ? 'echo' : 'noEcho';
  }

  private wantsPin({ text, pinWhen }: DesiredTitle): boolean {
    const { state } = this;
    if (pinWhen === 'never') return false;
    if (state.is === 'pinned' || state.is === 'renamed') return state.text !== text;
    if (state.is === 'contested') return pinWhen === 'noEchoOrOverwritten';
    return state.is === 'noEcho';
  }

  private async pin(text: string): Promise<void> {
    // A reload keeps a pin, and only we forget it.
    const isThere = this.state.is === 'noEcho' && this.host.name() === text;
    if (isThere || (await this.host.pin(() => (this.desired?.text === text ? text : undefined))))
      this.state = { is: 'pinned', text };
  }

  private enqueue<T>(job: () => Promise<T>): Promise<T> {
    const result = this.queue.then(job);
    this.queue = result.catch(() => undefined);
    return result;
  }
}
