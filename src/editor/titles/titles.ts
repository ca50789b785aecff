import * as vscode from 'vscode';
import type { AgentState } from '../../agents/definition';
import { isAlive, type ProcessTable } from '../../tools/ports/processes';
import type { Roster } from '../roster/roster';
import type { Row } from '../roster/row';
import type { Terminals, Tracked } from '../terminals';
import { Certainty } from './certainty';
import { Pins } from './pins';
import { Tab, type Wish } from './tab';

/** Of several agents in one tab, the first state here is marked. */
const marks = new Map<AgentState, string>([
  ['needs_you', '🔔'],
  ['working', '◐'],
  ['done', '✓'],
]);

/** Keeps each terminal's tab in step with its rows in the roster. It never switches tabs. */
export class Titles implements vscode.Disposable {
  private readonly certainty = new Certainty();
  private readonly pins = new Pins(this.certainty);
  private readonly tabs = new Map<Tracked, Tab>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly terminals: Terminals,
    private readonly roster: Roster,
    private readonly processes: ProcessTable,
  ) {
    this.subscriptions = [
      this.certainty,
      this.certainty.onDidSettle(() => void this.onSettled()),
      roster.onDidChange((terminal) => void this.refresh(terminal)),
      terminals.onDidRemove((tracked) => {
        this.tabs.get(tracked)?.dispose();
        this.tabs.delete(tracked);
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('terminal.integrated.tabs'))
          for (const tab of this.tabs.values()) void tab.check();
      }),
    ];
  }

  /** Resolves to whether the terminal's tab now shows its title. */
  async refresh(terminal: string): Promise<boolean> {
    const tracked = this.terminals.get(terminal);
    if (!tracked) return false;
    const tab = this.tabs.get(tracked) ?? new Tab(tracked, this.pins);
    this.tabs.set(tracked, tab);
    return tab.show(this.wishFor(this.roster.in(terminal)));
  }

  wrote(tracked: Tracked, title: string): boolean {
    return this.tabs.get(tracked)?.wrote(title) ?? false;
  }

  disturbed(tracked: Tracked): void {
    this.tabs.get(tracked)?.disturbed();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, ...this.tabs.values()).dispose();
  }

  private wishFor(rows: Row[]): Wish | undefined {
    const live = rows.filter(({ state }) => state !== 'exited');
    const [row] = live.filter(({ title }) => title).sort((a, b) => b.titledAt - a.titledAt);
    const state = [...marks.keys()].find((one) => live.some((other) => other.state === one));
    const text = row?.title ?? (state && live[0]?.name);
    if (!text) return undefined;
    const isCurrent = async (): Promise<boolean> => !row?.agent || isAlive(this.processes, row.agent);
    return {
      text,
      mark: state && marks.get(state),
      mayPin: row && row.titledBy !== 'prompt' ? isCurrent : undefined,
    };
  }

  private async onSettled(): Promise<void> {
    await this.pins.repay();
    const active = this.terminals.of(vscode.window.activeTerminal);
    if (active) await this.tabs.get(active)?.check();
  }
}
