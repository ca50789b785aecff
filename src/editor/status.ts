import * as vscode from 'vscode';
import { withoutLinks } from '../base/editor-text';

/** The status bar item. It leads to an agent that needs the user, or else to the log. */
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
      if (loud) void vscode.window.showErrorMessage(withoutLinks(`Termspan: ${problem}`));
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
    item.tooltip = broken ? problems.join('\n') : 'Termspan is ready for agents. Click for its log.';
    item.backgroundColor = broken ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
    item.command = 'termspan.showLog';
    if (broken || this.waiting === 0) return;
    item.text = `$(bell-dot) ${this.waiting} ${this.waiting === 1 ? 'agent needs' : 'agents need'} you`;
    item.tooltip = 'Termspan: go to the agent that has waited longest';
    item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    item.command = {
      command: 'termspan.goToNextWaiting',
      title: 'Go to Next Waiting Agent',
      arguments: ['editor'],
    };
  }
}
