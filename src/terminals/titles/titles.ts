import { parse } from 'node:path';
import { tabText } from '../../base/editor-text';
import { type Disposable, disposeAll, Emitter } from '../../base/events';
import type { Log } from '../../base/log';
import { until } from '../../base/until';
import { foregroundOf } from '../../system/processes/foreground';
import { livenessOf } from '../../system/processes/table';
import { idleProgram } from '../../system/title-writer';
import type { Terminals, Tracked } from '../terminals';
import { ActiveTerminalTracker } from './active-terminal';
import { chooseTitle, type Occupant } from './choose-title';
import { CommandTitles } from './command-titles';
import { Pins } from './pins';
import type { Sequences } from './sequences';
import { type DesiredTitle, type TabHost, type TabState, TabTitle } from './tab-title';

const checkMs = 100;
const startMs = 5_000;

/** Keeps each terminal's tab in step with the agents in it. It never switches tabs. */
export class Titles implements Disposable {
  private readonly pins: Pins;
  private readonly commandTitles: CommandTitles;
  private readonly tabs = new Map<Tracked, TabTitle>();
  private readonly overwritten = new Emitter<{ tracked: Tracked; title: string }>();
  private readonly failed = new Emitter();
  /**
   * Fires with a title that a program has put over ours. After a reload, this is the only way to learn of such
   * titles.
   */
  readonly onDidSeeTitle = this.overwritten.event;
  /** Fires when a title has not appeared. */
  readonly onDidFail = this.failed.event;
  private readonly subscriptions: Disposable[];
  private readonly startedAt: number;
  private timer?: Disposable;

  constructor(
    private readonly parts: {
      terminals: Terminals;
      sequences: Sequences;
      log: Log;
      occupants(terminal: string): Occupant[];
      /** The title that an agent's command has given this tab. */
      commandTitle(tracked: Tracked): string | undefined;
      /** Whether that command has ended and the user has been in its terminal. */
      isLeftToUser(tracked: Tracked): boolean;
    },
  ) {
    const { terminals, sequences } = parts;
    const tracker = new ActiveTerminalTracker(terminals);
    this.pins = new Pins(terminals, tracker);
    this.commandTitles = new CommandTitles({
      terminals,
      titleOf: (tracked) => parts.commandTitle(tracked),
      isLeftToUser: (tracked) => parts.isLeftToUser(tracked),
      isTaken: (tracked) => this.desiredFor(tracked) !== undefined,
      hasOrdinaryName: (tracked) => this.hasOrdinaryName(tracked),
      write: (tracked, titles) => this.write(tracked, titles),
    });
    this.startedAt = terminals.clock.now();
    this.subscriptions = [
      tracker,
      this.commandTitles,
      tracker.onDidSettle(() => this.onSettled()),
      terminals.onDidRemove((tracked) => this.tabs.delete(tracked)),
      sequences.onDidChange(() => {
        for (const tab of this.tabs.values()) void this.retry(tab);
      }),
    ];
  }

  /** Resolves to `shown` if the terminal's tab now has this title, and otherwise to the state that it is in. */
  async show(terminal: string, title: string): Promise<TabState['is']> {
    const tab = await this.refresh(terminal);
    if (await tab?.holds(tabText(title))) return 'shown';
    return !tab || tab.state.is === 'shown' ? 'ordinary' : tab.state.is;
  }

  /** Tries a real title on this tab. `named` means that it failed on a tab that has been given a name. */
  async probe(tracked: Tracked): Promise<'shown' | 'notWritten' | 'named' | 'ignored'> {
    const outcome = await this.tabOf(tracked).probe('Termspan test title');
    this.watch();
    if (outcome === 'echo') return 'shown';
    if (outcome === 'notWritten' && this.parts.sequences.support() !== 'never') return outcome;
    return (await this.hasOrdinaryName(tracked)) ? 'ignored' : 'named';
  }

  /**
   * Tries a title on a hidden terminal, to find out whether titles appear in this editor. It is skipped once
   * one has appeared.
   */
  async verify(): Promise<void> {
    const { sequences, terminals } = this.parts;
    if (sequences.hasEchoed || !sequences.reachTabs()) return;
    const { command, args } = idleProgram();
    const options = { shellPath: command, shellArgs: args, hideFromUser: true, isTransient: true };
    const terminal = terminals.host.create(options);
    await until(() => terminals.of(terminal), startMs, 10, terminals.clock);
    const tracked = terminals.of(terminal);
    if (tracked && ['ignored', 'notWritten'].includes(await this.probe(tracked))) sequences.ignored();
    terminal.dispose();
  }

  wrote(tracked: Tracked, title: string): boolean {
    return this.tabs.get(tracked)?.wrote(title) ?? false;
  }

  dispose(): void {
    this.tabs.clear();
    disposeAll([this.timer, ...this.subscriptions]);
  }

  /** Updates a terminal's tab after the agents in it have changed. */
  async refresh(terminal: string): Promise<TabTitle | undefined> {
    const tracked = this.parts.terminals.get(terminal);
    if (!tracked) return undefined;
    const tab = this.tabOf(tracked);
    const before = tab.state.is;
    await tab.want(this.desiredFor(tracked));
    if (tab.state.is !== before) this.parts.log.info(`The title of ${terminal} is now: ${tab.state.is}.`);
    if (tab.state.is === 'noEcho') this.failed.fire();
    this.watch();
    return tab;
  }

  /** Updates a terminal's tab after an agent's command has begun or ended in it. */
  commandChanged(tracked: Tracked): void {
    if (this.parts.sequences.reachTabs()) this.commandTitles.watch(tracked);
    if (this.parts.occupants(tracked.id).length > 0) void this.refresh(tracked.id);
  }

  private async retry(tab: TabTitle): Promise<void> {
    await tab.retry();
    if (tab.state.is === 'noEcho') this.failed.fire();
    this.watch();
  }

  private tabOf(tracked: Tracked): TabTitle {
    const tab = this.tabs.get(tracked) ?? new TabTitle(this.hostOf(tracked), this.parts.terminals.clock);
    this.tabs.set(tracked, tab);
    return tab;
  }

  private hostOf(tracked: Tracked): TabHost {
    const { sequences, terminals } = this.parts;
    const { terminal, restored } = tracked;
    return {
      restored,
      name: () => terminal.name,
      support: () => sequences.support(),
      wrapsTitle: () => sequences.areWrapped(),
      expectsEcho: () => sequences.reachTabs() && !terminal.creationOptions.name,
      hasOrdinaryName: () => this.hasOrdinaryName(tracked),
      commandTitle: () => this.parts.commandTitle(tracked),
      write: (titles) => this.write(tracked, titles),
      roundTrip: async () => terminals.host.roundTrip(),
      pin: (name) => this.pins.pin(terminal, name),
      reportOverwrite: (title) => this.overwritten.fire({ tracked, title }),
      reportEcho: (appeared) => {
        if (appeared) return sequences.echoed();
        void this.hasOrdinaryName(tracked).then((isOrdinary) => {
          if (isOrdinary) sequences.ignored();
        });
      },
    };
  }

  private async write(tracked: Tracked, titles: string[]): Promise<boolean> {
    // A closed terminal's tty may belong to another terminal by now.
    return !tracked.terminal.exitStatus && this.parts.sequences.writer.write(tracked, titles);
  }

  private desiredFor(tracked: Tracked): DesiredTitle | undefined {
    const { processes } = this.parts.terminals;
    const usual = this.parts.commandTitle(tracked) ?? (parse(tracked.program).name || 'Terminal');
    const chosen = chooseTitle(this.parts.occupants(tracked.id), usual);
    if (!chosen) return undefined;
    const { owner, text, mark, pinWhen } = chosen;
    return {
      text: tabText(text),
      mark,
      pinWhen,
      isRestored: owner.titledAt < this.startedAt,
      isCurrent: async () => !owner.process || (await livenessOf(processes, owner.process)) !== 'gone',
    };
  }

  /** No API tells whether a tab is pinned, but a tab that is not pinned is named after its shell or its program. */
  private async hasOrdinaryName({ terminal, pid, program }: Tracked): Promise<boolean> {
    if (terminal.exitStatus || terminal.creationOptions.name) return false;
    const { process: running } = await foregroundOf(this.parts.terminals.processes, pid);
    return [program, running?.name, running?.argv[0]].some(
      (name) => name && parse(name).name === parse(terminal.name).name,
    );
  }

  /** The timer runs only while some tab has a title that could be overwritten. */
  private watch(): void {
    this.timer ??= this.parts.terminals.pace.after(checkMs, () => {
      this.timer = undefined;
      const watched = [...this.tabs.values()].filter((tab) => tab.isWatched);
      for (const tab of watched) void tab.check();
      if (watched.length > 0) this.watch();
    });
  }

  private async onSettled(): Promise<void> {
    await this.pins.repair();
    const active = this.parts.terminals.active();
    if (active && this.tabs.has(active)) await this.refresh(active.id);
  }
}
