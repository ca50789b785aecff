import * as vscode from 'vscode';
import { complain } from './notices';

/** The status bar item. A click opens the Agents view, or the log if there is a problem and no agent waits. */
export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('termspan', vscode.StatusBarAlignment.Left);
  private waiting = 0;
  private readonly current = new Map<string, string>();

  constructor(private readonly log: vscode.LogOutputChannel) {
    this.item.name = 'Termspan';
    this.render();
    this.item.show();
  }

  get problems(): string[] {
    return [...this.current.values()];
  }

  has(part: string): boolean {
    return this.current.has(part);
  }

  /** Records that a part has a problem, or no longer has one. A `loud` problem is shown as a toast too. */
  report(part: string, problem: string | undefined, loud = false): void {
    if (this.current.get(part) === problem) return;
    if (problem === undefined) this.current.delete(part);
    else {
      this.current.set(part, problem);
      this.log.error(problem);
      if (loud) complain(`Termspan: ${problem}`);
    }
    this.render();
  }

  countWaiting(count: number): void {
    if (count === this.waiting) return;
    this.waiting = count;
    this.render();
  }

  dispose(): void {
    this.item.dispose();
  }

  private render(): void {
    const { item, problems } = this;
    const broken = problems.length > 0;
    item.text = `${broken ? '$(warning)' : '$(terminal)'} Termspan`;
    item.tooltip = broken ? problems.join('\n') : 'Termspan is ready for agents. Click to see them.';
    item.backgroundColor = broken ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
    item.command = broken ? 'termspan.showLog' : 'termspan.agents.focus';
    item.accessibilityInformation = {
      label: broken ? `Termspan has a problem: ${problems.join(' ')}` : 'Termspan',
    };
    if (this.waiting === 0) return;
    // A problem must not hide that an agent waits.
    const count = `${this.waiting} ${this.waiting === 1 ? 'agent needs' : 'agents need'} you`;
    item.text = `${broken ? '$(warning)' : '$(bell-dot)'} ${count}`;
    item.accessibilityInformation = { label: `Termspan: ${count}` };
    item.command = 'termspan.agents.focus';
    if (broken) return;
    item.tooltip = 'Termspan: show the agents of all windows';
    item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  }
}
