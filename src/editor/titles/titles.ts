import { parse } from 'node:path';
import * as vscode from 'vscode';
import { agentOfKind } from '../../agents/known';
import { systemClock } from '../../base/clock';
import { until } from '../../base/until';
import { foregroundOf } from '../../system/processes/foreground';
import { livenessOf, type ProcessTable } from '../../system/processes/table';
import { idleProgram } from '../../system/title-writer';
import { chooseTitle } from '../../terminals/titles/choose-title';
import { type DesiredTitle, type TabHost, type TabState, TabTitle } from '../../terminals/titles/tab-title';
import { tabText } from '../escapes';
import type { Roster } from '../roster/roster';
import type { Terminals, Tracked } from '../terminals';
import { Certainty } from './certainty';
import { Pins } from './pins';
import type { Sequences } from './sequences';

const checkMs = 100;
const startMs = 5_000;

/** Keeps each terminal's tab in step with its rows in the roster. It never switches tabs. */
export class Titles implements vscode.Disposable {
  private readonly certainty = new Certainty();
  private readonly pins = new Pins(this.certainty);
  private readonly tabs = new Map<Tracked, TabTitle>();
  private readonly subscriptions: vscode.Disposable[];
  private readonly startedAt = Date.now();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly parts: {
      terminals: Terminals;
      roster: Roster;
      processes: ProcessTable;
      sequences: Sequences;
      log: vscode.LogOutputChannel;
    },
  ) {
    const { roster, terminals, sequences } = parts;
    this.subscriptions = [
      this.certainty,
      this.certainty.onDidSettle(() => void this.onSettled()),
      roster.onDidChange((terminal) => void this.refresh(terminal)),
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

  /** Finds out whether titles appear in this editor, on a hidden terminal, unless one has been seen to. */
  async verify(): Promise<void> {
    const { sequences, terminals } = this.parts;
    if (sequences.hasEchoed || !sequences.reachTabs()) return;
    const { command, args } = idleProgram();
    const options = { shellPath: command, shellArgs: args, hideFromUser: true, isTransient: true };
    const terminal = vscode.window.createTerminal(options);
    await until(() => terminals.of(terminal), startMs);
    const tracked = terminals.of(terminal);
    if (tracked && ['ignored', 'notWritten'].includes(await this.probe(tracked))) sequences.ignored();
    terminal.dispose();
  }

  wrote(tracked: Tracked, title: string): boolean {
    return this.tabs.get(tracked)?.wrote(title) ?? false;
  }

  dispose(): void {
    clearInterval(this.timer);
    this.tabs.clear();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async refresh(terminal: string): Promise<TabTitle | undefined> {
    const tracked = this.parts.terminals.get(terminal);
    if (!tracked) return undefined;
    const tab = this.tabOf(tracked);
    const before = tab.state.is;
    await tab.want(this.desiredFor(tracked));
    if (tab.state.is !== before) this.parts.log.info(`The title of ${terminal} is now: ${tab.state.is}.`);
    if (tab.state.is === 'noEcho') void this.parts.sequences.offerOnce();
    this.watch();
    return tab;
  }

  private async retry(tab: TabTitle): Promise<void> {
    await tab.retry();
    if (tab.state.is === 'noEcho') void this.parts.sequences.offerOnce();
    this.watch();
  }

  private tabOf(tracked: Tracked): TabTitle {
    const tab = this.tabs.get(tracked) ?? new TabTitle(this.hostOf(tracked), systemClock);
    this.tabs.set(tracked, tab);
    return tab;
  }

  private hostOf(tracked: Tracked): TabHost {
    const { sequences } = this.parts;
    const { terminal, restored } = tracked;
    return {
      restored,
      name: () => terminal.name,
      support: () => sequences.support(),
      wrapsTitle: () => sequences.support() === 'always' && sequences.template.trim() !== '${sequence}',
      expectsEcho: () => sequences.reachTabs() && !terminal.creationOptions.name,
      hasOrdinaryName: () => this.hasOrdinaryName(tracked),
      // A closed terminal's tty may be another's by now.
      write: async (titles) => !terminal.exitStatus && sequences.writer.write(tracked, titles),
      roundTrip: async () => vscode.commands.executeCommand('noop'),
      pin: (name) => this.pins.pin(terminal, name),
      reportEcho: (appeared) => {
        if (appeared) return sequences.echoed();
        void this.hasOrdinaryName(tracked).then((ordinary) => ordinary && sequences.ignored());
      },
    };
  }

  private desiredFor({ id, program }: Tracked): DesiredTitle | undefined {
    const { roster, processes } = this.parts;
    const occupants = roster.in(id).map((row) => ({ ...row, isKnown: agentOfKind(row.kind) !== undefined }));
    const chosen = chooseTitle(occupants, parse(program).name || 'Terminal');
    if (!chosen) return undefined;
    const { owner, text, mark, pinWhen } = chosen;
    return {
      text: tabText(text),
      mark,
      pinWhen,
      isRestored: owner.titledAt < this.startedAt,
      isCurrent: async () => !owner.agent || (await livenessOf(processes, owner.agent)) !== 'gone',
    };
  }

  /** No API tells whether a tab is pinned. One that is not is named after its shell or its program. */
  private async hasOrdinaryName({ terminal, pid, program }: Tracked): Promise<boolean> {
    if (terminal.exitStatus || terminal.creationOptions.name) return false;
    const { process: running } = await foregroundOf(this.parts.processes, pid);
    return [program, running?.name, running?.argv[0]].some(
      (name) => name && parse(name).name === parse(terminal.name).name,
    );
  }

  /** The timer runs only while some tab has a title that could be overwritten. */
  private watch(): void {
    this.timer ??= setInterval(() => {
      const watched = [...this.tabs.values()].filter((tab) => tab.isWatched);
      for (const tab of watched) void tab.check();
      if (watched.length > 0) return;
      clearInterval(this.timer);
      this.timer = undefined;
    }, checkMs);
  }

  private async onSettled(): Promise<void> {
    await this.pins.repay();
    const active = this.parts.terminals.of(vscode.window.activeTerminal);
    if (active && this.tabs.has(active)) await this.refresh(active.id);
  }
}
