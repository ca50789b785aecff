import * as vscode from 'vscode';
import { SerialQueue } from '../../base/serial-queue';
import { setting } from '../settings/reader';
import { allTabs } from '../tab-groups';

/**
 * The task types in package.json whose `when` clauses test these conditions. Such a clause cannot see
 * `terminalFocus`.
 */
const probes = { hasKeyboard: 'termspan-terminal-focus', isPanelOpen: 'termspan-terminal-panel' };
/** This context key is on only during a probe. That keeps both task types out of the list of "Run Task". */
const gate = 'termspan.probing';
const answerMs = 1_000;

/**
 * Finds out whether the user can see a terminal. VS Code 1.139 has no API for that, and none for reading a context
 * key. But it asks a task provider for tasks only while the `when` clause of the task type holds. So a probe
 * fetches the tasks of a type, and checks whether the provider was called.
 */
export class TerminalVisibility implements vscode.Disposable {
  private readonly asked = new Set<string>();
  private providers?: vscode.Disposable[];
  private readonly queue = new SerialQueue();

  /** Whether any terminal has the keyboard. Undefined if that cannot be found out. */
  hasKeyboard(): Promise<boolean | undefined> {
    return this.holds(probes.hasKeyboard);
  }

  /** Whether the given terminal, which must be the active one, is on the screen. */
  async isShown({ name }: { name: string }): Promise<boolean | undefined> {
    const tabs = allTabs().filter(
      ({ input, label }) => input instanceof vscode.TabInputTerminal && label === name,
    );
    return tabs.length > 0 ? tabs.some(({ isActive }) => isActive) : this.holds(probes.isPanelOpen);
  }

  dispose(): void {
    vscode.Disposable.from(...(this.providers ?? [])).dispose();
  }

  private async holds(type: string): Promise<boolean | undefined> {
    // In an untrusted workspace, fetching tasks would prompt for trust. With task.autoDetect off, no provider is
    // called.
    if (!vscode.workspace.isTrusted || setting('task.autoDetect') === 'off') return undefined;
    return this.queue.run(() => withinTime(this.probe(type)));
  }

  private async probe(type: string): Promise<boolean> {
    this.providers ??= Object.values(probes).map((one) =>
      vscode.tasks.registerTaskProvider(one, {
        provideTasks: () => {
          this.asked.add(one);
          return undefined;
        },
        resolveTask: () => undefined,
      }),
    );
    this.asked.delete(type);
    await vscode.commands.executeCommand('setContext', gate, true);
    try {
      await vscode.tasks.fetchTasks({ type });
    } finally {
      void vscode.commands.executeCommand('setContext', gate, false);
    }
    return this.asked.has(type);
  }
}

/** Returns undefined if the probe fails or takes too long. */
function withinTime(answer: Promise<boolean>): Promise<boolean | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), answerMs);
    answer.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}
