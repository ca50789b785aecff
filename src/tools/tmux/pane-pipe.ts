import { writeFileSync } from 'node:fs';
import { until } from '../../base/until';
import { isRunning } from '../../system/processes/running';
import { quote } from '../../system/shells';
import type { RunFolder } from '../../terminals/script/run-folder';
import { unexpandedWithTime } from '../../tmux/escapes';
import type { Tmux } from '../../tmux/tmux';

const closingMs = 1_000;

/** Copies what a pane prints to the output file of a run, by pipe-pane. */
export class PanePipe {
  /** The pid of the `cat` that tmux pipes the output to. */
  private copier?: number;
  private isGuarded = false;

  constructor(
    private readonly tmux: Tmux,
    private readonly pane: string,
    private readonly folder: RunFolder,
  ) {
    writeFileSync(folder.pathOf('output'), '');
  }

  /**
   * The tmux command that starts the pipe. Nothing is written to the pane: -I is there only because it makes
   * tmux notice at once when `cat` ends.
   */
  get opening(): string[] {
    const path = (file: 'copier' | 'output'): string => quote('sh', this.folder.pathOf(file));
    const script = `echo $$ >${path('copier')}; exec cat >>${path('output')}`;
    return ['pipe-pane', '-IO', '-t', this.pane, unexpandedWithTime(script)];
  }

  /** Returns false once another pipe has replaced this one. */
  async isOpen(): Promise<boolean> {
    this.copier ??= Number(await this.folder.read('copier')) || undefined;
    return this.copier === undefined || isRunning(this.copier);
  }

  /**
   * Starts a watchdog that ends the pipe if this process is killed. The watchdog costs a process, so a quick
   * command does without one.
   */
  async guard(): Promise<void> {
    if (this.isGuarded || !this.copier) return;
    this.isGuarded = true;
    const watch = `while kill -0 ${this.copier}; do kill -0 ${process.pid} || kill ${this.copier}; sleep 1; done`;
    await this.tmux.attempt([['run-shell', '-b', `${watch} 2>/dev/null; true`]]);
  }

  /** Ends the pipe. It signals `cat` if it knows the pid, which is quicker than starting tmux once more. */
  async close(): Promise<void> {
    if (!(await this.isOpen())) return;
    const { copier } = this;
    if (!copier) {
      await this.tmux.uncancellable().attempt([['pipe-pane', '-t', this.pane]]);
      return;
    }
    if (isRunning(copier)) process.kill(copier);
    // Until the pipe has gone, the next command would take it for a pipe of the user's.
    await until(() => !isRunning(copier), closingMs, 1);
  }
}
