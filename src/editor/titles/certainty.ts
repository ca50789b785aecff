import * as vscode from 'vscode';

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
  private doubt = hasEditorTerminals(vscode.window.tabGroups.all.flatMap((group) => group.tabs));
  private disturbedAt = Date.now();
  private settling?: NodeJS.Timeout;
  private readonly subscriptions = [
    vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
      if (!hasEditorTerminals([...opened, ...closed])) return;
      this.doubt = true;
      this.disturb();
    }),
    vscode.window.onDidOpenTerminal(() => this.disturb()),
    vscode.window.onDidCloseTerminal(() => this.disturb()),
    vscode.window.onDidChangeActiveTerminal(() => {
      if (Date.now() - this.disturbedAt > aftermathMs) this.doubt = false;
      this.settle();
    }),
  ];

  get settled(): boolean {
    return this.settling === undefined;
  }

  isActive(terminal: vscode.Terminal): boolean {
    const { activeTerminal, terminals } = vscode.window;
    return activeTerminal === terminal && this.settled && (!this.doubt || terminals.length === 1);
  }

  dispose(): void {
    clearTimeout(this.settling);
    vscode.Disposable.from(...this.subscriptions, this.changed).dispose();
  }

  private disturb(): void {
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

function hasEditorTerminals(tabs: readonly vscode.Tab[]): boolean {
  return tabs.some((tab) => tab.input instanceof vscode.TabInputTerminal);
}
