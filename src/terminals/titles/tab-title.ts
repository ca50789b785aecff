import type { Clock } from '../../base/clock';
import { SerialQueue } from '../../base/serial-queue';
import { until } from '../../base/until';

// There are two ways to title a tab. A *sequence* is a title written to the terminal as an escape sequence; it has
// *echoed* once the tab's name shows it. A *pin* is a name given by the editor's rename command, which overrides
// every later sequence and cannot be removed.

/** Whether the editor shows title sequences: in any terminal, in one that it takes for an agent's, or in none. */
export type SequenceSupport = 'always' | 'forAgents' | 'never';

/** One terminal's tab in the editor. */
export interface TabHost {
  name(): string;
  support(): SequenceSupport;
  /** Whether the user's template for tab titles puts other text around the sequence. */
  wrapsTitle(): boolean;
  /** False where titles are known not to appear, so that there is no point in waiting for one. */
  expectsEcho(): boolean;
  /** Whether the tab is named after its shell or its program, which shows that it is not pinned. */
  hasOrdinaryName(): Promise<boolean>;
  /** The title that an agent's command has given the tab, which comes back when ours is taken off. */
  commandTitle(): string | undefined;
  /** The terminal is older than this extension host, so it may show one of our titles already. */
  restored: boolean;
  /** Sets these titles in turn, as a program in the terminal would. False if they could not be written. */
  write(titles: string[]): Promise<boolean>;
  /** Resolves once the editor has dealt with all that it was sent before. */
  roundTrip(): Promise<unknown>;
  /** Pins the tab, which works only while it is active. `name` is called at the last moment before the rename. */
  pin(name: () => string | undefined): Promise<string | undefined>;
  /** Is called with true when a title has appeared, and with false when the last try at one has failed. */
  reportEcho(appeared: boolean): void;
  /** Is called with each name that has replaced our title. */
  reportOverwrite(name: string): void;
}

export interface DesiredTitle {
  text: string;
  /** Goes before the text, on a tab that is not pinned. */
  mark?: string;
  /** When this title is worth a pin, given that a pin cannot be removed. */
  pinWhen: 'never' | 'noEcho' | 'noEchoOrOverwritten';
  /** The title was set before the window's last reload. */
  isRestored?: boolean;
  /**
   * False once the title's agent has exited. The tab's name can change for that reason before the roster knows
   * of the exit.
   */
  isCurrent(): Promise<boolean>;
}

export type TabState =
  /** Nothing of ours is on the tab. */
  | { is: 'ordinary' }
  | { is: 'shown'; sequence: string }
  /**
   * The program overwrites our title so often that rewriting it would flicker. `name` is the program's last
   * title.
   */
  | { is: 'contested'; name: string; since: number }
  /** The title did not appear, or could not be written, and the tab kept `name`. */
  | { is: 'noEcho'; sequence: string; name: string; retryAt: number[] }
  | { is: 'pinned'; text: string }
  /** The user has renamed the tab, which pins it. Their name stays until the desired text changes. */
  | { is: 'renamed'; text: string; name: string };

/** What came of a write. `overwritten` means that the tab's name changed, but to something else. */
type Outcome = 'echo' | 'overwritten' | 'noEcho' | 'notWritten';

/**
 * VS Code 1.139 shows sequences only in a terminal that it takes for an agent's, which a title that matches
 * /claude\s*code/i makes it do. It forgets that at a reload, and when a shell comes to the foreground.
 */
export const primer = 'Claude Code';
/**
 * The title that clears ours. VS Code 1.139 ignores an empty title, but trims a blank one and then shows the
 * process.
 */
export const blank = ' ';

/** How long to wait for an echo. It is generous, because a busy editor can be slow and a pin cannot be removed. */
const echoMs = 1_200;
const secondEchoMs = 400;
const retryAfterMs = [2_000, 10_000];
/** A tab is contested after `overwrites` overwrites in `withinMs`, until the program has paused for `pauseMs`. */
const contest = { overwrites: 4, withinMs: 2_500, pauseMs: 700 };
/** A title counts as shown only once nothing has overwritten it for this long. */
const steadyMs = 250;
const maxHoldMs = 1_500;
const maxProbes = 3;

/** Puts the desired title on one tab and keeps it there: by escape sequence, and failing that by a pin. */
export class TabTitle {
  state: TabState = { is: 'ordinary' };
  private desired?: DesiredTitle;
  /** The last few titles that were written. */
  private written: string[] = [];
  private overwrittenAt: number[] = [];
  private steadySince = 0;
  private hasEchoed = false;
  private isFirstUpdate = true;
  private readonly queue = new SerialQueue();
  private nextUpdate?: Promise<void>;

  constructor(
    private readonly host: TabHost,
    private readonly clock: Clock,
  ) {}

  /** Sets the desired title. With none, a tab that is not pinned gets its ordinary name back. */
  want(desired: DesiredTitle | undefined): Promise<void> {
    this.desired = desired;
    return this.update();
  }

  /** Applies the desired title to the tab. Calls that come before an attempt has begun share that attempt. */
  update(): Promise<void> {
    this.nextUpdate ??= this.queue.run(() => {
      this.nextUpdate = undefined;
      return this.apply();
    });
    return this.nextUpdate;
  }

  /** The editor has no event for a changed name, so this is called regularly while `isWatched`. */
  async check(): Promise<void> {
    if (this.needsUpdate()) await this.update();
  }

  get isWatched(): boolean {
    return this.state.is !== 'ordinary' && this.state.is !== 'pinned';
  }

  /** Tries a sequence again, as after a change of settings. */
  retry(): Promise<void> {
    if (this.state.is === 'noEcho' && this.lateEcho() === undefined) this.state = { is: 'ordinary' };
    return this.update();
  }

  /** Whether the tab shows `text`. A title that may be overwritten at once is watched for a moment first. */
  async holds(text: string): Promise<boolean> {
    const settled = async (): Promise<boolean> => {
      await this.check();
      return this.state.is !== 'shown' || this.clock.now() - this.steadySince >= steadyMs;
    };
    await until(settled, maxHoldMs, 20, this.clock);
    const { state } = this;
    if (state.is === 'shown') return this.desired?.text === text && this.shows(state.sequence);
    return state.is !== 'contested' && this.host.name() === text;
  }

  /** Writes a test title, tells what came of it, and puts back what belongs there. */
  async probe(title: string): Promise<Outcome> {
    const outcome = await this.queue.run(async () => {
      let last: Outcome = 'overwritten';
      // The tab's name also changes by itself, as when the program that asks has just started.
      for (let tries = 0; last === 'overwritten' && tries < maxProbes; tries++)
        last = await this.send(title, echoMs);
      if (this.state.is === 'shown') this.state = { is: 'ordinary' };
      return last;
    });
    if (outcome === 'noEcho' || outcome === 'notWritten') this.host.reportEcho(false);
    await this.retry();
    return outcome;
  }

  /** Whether we wrote this title. Our own titles come back in the terminal's output, along with the program's. */
  wrote(title: string): boolean {
    return title === primer || title === blank || this.written.includes(title);
  }

  private shows(sequence: string): boolean {
    return this.host.wrapsTitle() ? this.host.name().includes(sequence) : this.host.name() === sequence;
  }

  /** One of our titles that has appeared after we gave up on it, since the editor was only behind. */
  private lateEcho(): string | undefined {
    const { state } = this;
    if ((state.is !== 'noEcho' && state.is !== 'renamed') || this.host.name() === state.name)
      return undefined;
    return this.written.findLast((title) => this.shows(title));
  }

  private needsUpdate(): boolean {
    const { state, host, clock } = this;
    switch (state.is) {
      case 'shown':
        return !this.shows(state.sequence);
      case 'contested':
        return host.name() !== state.name || clock.now() - state.since >= contest.pauseMs;
      case 'noEcho':
        return clock.now() >= (state.retryAt[0] ?? Infinity) || this.lateEcho() !== undefined;
      default:
        return this.lateEcho() !== undefined;
    }
  }

  private async apply(): Promise<void> {
    const { desired } = this;
    const late = this.lateEcho();
    if (late !== undefined) {
      this.state = { is: 'shown', sequence: late };
      this.noteEcho();
    }
    if (desired) await this.applySequence(desired);
    else await this.clear();
    this.isFirstUpdate = false;
    if (desired && this.wantsPin(desired) && (await desired.isCurrent())) await this.pin(desired.text);
  }

  private async clear(): Promise<void> {
    // An agent may have exited during a reload, and left a title that this extension host did not write.
    const mayBeLeftOver = this.isFirstUpdate && this.host.restored && this.host.support() !== 'never';
    if (this.written.length > 0 || mayBeLeftOver) await this.host.write([this.host.commandTitle() ?? blank]);
    this.written = [];
    this.overwrittenAt = [];
    this.state = this.state.is === 'pinned' ? { is: 'pinned', text: '' } : { is: 'ordinary' };
  }

  private async applySequence(desired: DesiredTitle): Promise<void> {
    const { state, host, clock } = this;
    const sequence = desired.mark ? `${desired.mark} ${desired.text}` : desired.text;
    const name = host.name();
    const due = this.needsUpdate();
    if (due && (state.is === 'shown' || state.is === 'contested') && !this.wrote(name))
      host.reportOverwrite(name);
    switch (state.is) {
      case 'pinned':
        return;
      case 'renamed':
        if (state.text === desired.text) return;
        break;
      case 'contested':
        if (name !== state.name) this.state = { is: 'contested', name, since: clock.now() };
        if (name !== state.name || !due) return;
        this.overwrittenAt = [];
        break;
      case 'shown':
      case 'noEcho':
        if (state.sequence === sequence && !due) return;
    }
    // If the agent has exited, writing the primer at the shell's prompt would make the editor show the shell's
    // own titles.
    if (due && !(await desired.isCurrent())) return this.clear();
    const wasOverwritten = state.is === 'shown' && due;
    if (wasOverwritten && this.noteOverwrite()) return;

    const outcome = await this.send(sequence, state.is === 'noEcho' ? secondEchoMs : echoMs);
    if (outcome === 'echo' || outcome === 'overwritten') {
      if (state.is !== 'shown') this.steadySince = clock.now();
      // If the title was overwritten before it was seen, the next check counts that overwrite.
      this.state = { is: 'shown', sequence };
    } else if (await this.isUsersName(desired, outcome, wasOverwritten)) {
      this.state = { is: 'renamed', text: desired.text, name: host.name() };
    } else {
      const retryAt = this.retriesAfter(state);
      this.state = { is: 'noEcho', sequence, name: host.name(), retryAt };
      if (retryAt.length === 0) host.reportEcho(false);
    }
  }

  /**
   * Whether the user has renamed the tab: a name has replaced our title, perhaps during a reload, and sequences
   * no longer change it.
   */
  private async isUsersName(
    desired: DesiredTitle,
    outcome: Outcome,
    wasOverwritten: boolean,
  ): Promise<boolean> {
    const replaced = wasOverwritten && this.hasEchoed && outcome === 'noEcho';
    const wasRestored =
      this.isFirstUpdate && desired.isRestored === true && this.host.name() !== desired.text;
    return (replaced || wasRestored) && !(await this.host.hasOrdinaryName());
  }

  private retriesAfter(previous: TabState): number[] {
    const now = this.clock.now();
    if (previous.is === 'noEcho') return previous.retryAt.filter((at) => at > now);
    return previous.is !== 'renamed' && this.host.expectsEcho() ? retryAfterMs.map((ms) => now + ms) : [];
  }

  private noteEcho(): void {
    this.hasEchoed = true;
    this.host.reportEcho(true);
  }

  /** Counts an overwrite. Returns true if the tab has now become contested. */
  private noteOverwrite(): boolean {
    const now = this.clock.now();
    this.steadySince = now;
    this.overwrittenAt = [...this.overwrittenAt.filter((at) => now - at < contest.withinMs), now];
    if (this.overwrittenAt.length < contest.overwrites) return false;
    this.state = { is: 'contested', name: this.host.name(), since: now };
    return true;
  }

  /** Writes a title and waits for the tab to show it. */
  private async send(title: string, waitMs: number): Promise<Outcome> {
    const { host, clock, state } = this;
    if (host.support() === 'never') return 'notWritten';
    const before = host.name();
    const primed = host.support() === 'always' ? [title] : [primer, title];
    const isShowing = state.is === 'shown' && this.shows(state.sequence);
    // With a template, a name that contains the title may just be an older and longer one, so the name must
    // also have changed. The exception is the first update after a reload, when our title may be there already.
    const mayBeThere = !host.wrapsTitle() || (host.restored && this.isFirstUpdate);
    const echoed = (): boolean => this.shows(title) && (mayBeThere || host.name() !== before);
    const moved = (): boolean => echoed() || (host.name() !== before && host.name() !== primer);

    this.written = [...this.written.slice(-3), title];
    if (!(await host.write(isShowing ? [title] : primed))) return 'notWritten';
    if (!(await until(moved, waitMs, 10, clock))) {
      // Try once more. A stalled window looks like one that ignores titles, and a new terminal may miss its
      // first title.
      await host.roundTrip();
      await host.write(primed);
      if (!(await until(moved, secondEchoMs, 10, clock))) return 'noEcho';
    }
    if (!(await until(echoed, 100, 10, clock))) return 'overwritten';
    // An unchanged name may be a pin with the same text, so it does not prove that sequences work.
    if (host.name() !== before) this.noteEcho();
    return 'echo';
  }

  private wantsPin({ text, pinWhen }: DesiredTitle): boolean {
    const { state } = this;
    if (pinWhen === 'never') return false;
    if (state.is === 'pinned') return state.text !== text;
    if (state.is === 'contested') return pinWhen === 'noEchoOrOverwritten';
    return state.is === 'noEcho' && state.retryAt.length === 0;
  }

  private async pin(text: string): Promise<void> {
    // A pin outlasts a reload although our state does not, so the tab may have this pin already.
    const isThere = this.state.is === 'noEcho' && this.host.name() === text;
    if (isThere || (await this.host.pin(() => (this.desired?.text === text ? text : undefined))))
      this.state = { is: 'pinned', text };
  }
}
