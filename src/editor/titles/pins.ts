import * as vscode from 'vscode';
import { until } from '../../base/until';
import type { Certainty } from './certainty';

const echoMs = 1_000;

/** Renames by the editor's command, which hits whichever terminal is active, and mends a miss. */
export class Pins {
  private queue: Promise<unknown> = Promise.resolve();
  /** Terminals that got another's name, with the text that they had. */
  private readonly owed = new Map<vscode.Terminal, string>();

  constructor(private readonly certainty: Certainty) {}

  /** `name` is asked at the last moment, since it may change while this waits its turn. */
  pin(terminal: vscode.Terminal, name: () => string | undefined): Promise<string | undefined> {
    return this.enqueue(async () => {
      if (!(await this.certainty.confirm(terminal))) return undefined;
      const text = name();
      if (text === undefined) return undefined;
      const hit = await this.rename(terminal, text);
      await this.repayActive();
      return hit ? text : undefined;
    });
  }

  repay(): Promise<void> {
    return this.enqueue(() => this.repayActive());
  }

  private async repayActive(): Promise<void> {
    for (const terminal of this.owed.keys()) if (terminal.exitStatus) this.owed.delete(terminal);
    const { activeTerminal } = vscode.window;
    const text = activeTerminal && this.owed.get(activeTerminal);
    if (activeTerminal && text && (await this.certainty.confirm(activeTerminal)))
      await this.rename(activeTerminal, text);
  }

  private async rename(terminal: vscode.Terminal, name: string): Promise<boolean> {
    const before = new Map(vscode.window.terminals.map((other) => [other, other.name]));
    const mistaken = (): vscode.Terminal | undefined =>
      vscode.window.terminals.find(
        (other) => other !== terminal && other.name === name && before.get(other) !== name,
      );
    await vscode.commands.executeCommand('workbench.action.terminal.renameWithArg', { name });
    await until(() => terminal.name === name || mistaken(), echoMs);
    if (terminal.name === name) {
      this.owed.delete(terminal);
      return true;
    }
    const other = mistaken();
    if (other && !this.owed.has(other)) this.owed.set(other, before.get(other) || 'Terminal');
    return false;
  }

  private enqueue<T>(job: () => Promise<T>): Promise<T> {
    const result = this.queue.then(job);
    this.queue = result.catch(() => undefined);
    return result;
  }
}
