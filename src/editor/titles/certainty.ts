import * as vscode from 'vscode';
import { until } from '../../base/until';

/** A change of the active terminal this soon after a terminal opens or closes is an effect of that. */
const aftermathMs = 700;
/** A user who has just switched may be passing through. */
const settleMs = 250;

/**
 * Knows when `activeTerminal` can be trusted to be the one that the rename command hits. Once a terminal
 * has opened or closed in the editor area the two can differ, until the user next switches terminals.
 */
export class Certainty implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidSettle = this.changed.event;
  private doubt = hasEditorTerminals();
  /** The terminal that opened last, unless one has closed since. */
  private newest?: vscode.Terminal;
  /** The newest terminal in which a command has run. */
  private used?: vscode.Terminal;
  private disturbedAt = Date.now();
  private settling?: NodeJS.Timeout;
  private readonly subscriptions = [
    vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
      if (!hasEditorTerminals([...opened, ...closed])) return;
      this.doubt = true;
      if (Date.now() - this.disturbedAt > aftermathMs) this.used = undefined;
      this.disturb(closed.length > 0 ? undefined : this.newest);
    }),
    vscode.window.onDidOpenTerminal((terminal) => this.disturb(terminal)),
    vscode.window.onDidCloseTerminal(() => this.disturb()),
    vscode.window.onDidChangeActiveTerminal(() => {
      if (Date.now() - this.disturbedAt > aftermathMs || !hasEditorTerminals()) this.doubt = false;
      this.settle();
    }),
    vscode.window.onDidStartTerminalShellExecution(({ terminal }) => {
      if (terminal === this.newest) this.used = terminal;
      this.reconsider();
    }),
  ];

  async confirm(terminal: vscode.Terminal): Promise<boolean> {
    if (vscode.window.activeTerminal !== terminal) return false;
    await until(() => !this.settling, 4 * settleMs);
    // What is known here lags behind the window. A round trip brings in any switch that is on its way.
    await vscode.commands.executeCommand('noop');
    this.reconsider();
    const { activeTerminal, terminals } = vscode.window;
    return activeTerminal === terminal && !this.settling && (!this.doubt || terminals.length === 1);
  }

  dispose(): void {
    clearTimeout(this.settling);
    vscode.Disposable.from(...this.subscriptions, this.changed).dispose();
  }

  /** Whoever opens a terminal in the editor area and runs a command in it has gone there. */
  private reconsider(): void {
    const { activeTerminal: terminal, tabGroups } = vscode.window;
    if (!terminal || terminal !== this.newest || terminal !== this.used || openedBehind(terminal)) return;
    const tab = tabGroups.activeTabGroup.activeTab;
    if (tab?.input instanceof vscode.TabInputTerminal && tab.label === terminal.name) this.doubt = false;
  }

  private disturb(newest?: vscode.Terminal): void {
    this.newest = newest;
    this.disturbedAt = Date.now();
    this.settle();
  }

  private settle(): void {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      this.settling = undefined;
      this.changed.fire();
    }, settleMs);
  }
}

/** Such a terminal is reported as active although the rename command still hits the one before. */
function openedBehind({ creationOptions }: vscode.Terminal): boolean {
  const { location } = creationOptions;
  return typeof location === 'object' && 'preserveFocus' in location && location.preserveFocus === true;
}

function hasEditorTerminals(tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs)): boolean {
  return tabs.some((tab) => tab.input instanceof vscode.TabInputTerminal);
}
