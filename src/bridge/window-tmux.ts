import { join } from 'node:path';
import { cleanEnvironment } from '../system/environment';
import { isWindows } from '../system/platform';
import { findProgram } from '../system/programs';
import type { Command } from '../system/run';
import { HelperRunner } from '../tmux/helper-runner';
import { sendKey, sendText } from '../tmux/input';
import { ResidentShell } from '../tmux/resident-shell';
import type { Runner } from '../tmux/runner';
import { Tmux } from '../tmux/tmux';
import type { PaneRef } from '../tools/ports/caller';
import type { Panes } from '../tools/ports/panes';
import type { Host } from './host';
import { clientsOf } from './panes';

const rememberMs = 60_000;

/** How a window runs tmux. It is used to find a caller's tab even while the tmux tools are off. */
export class WindowTmux implements Panes {
  readonly runner: Runner;
  private readonly helper: HelperRunner;
  private readonly shell: ResidentShell;
  private found?: { wanted: string; path?: string; at: number };

  constructor(private readonly host: Host) {
    const env = cleanEnvironment();
    this.helper = new HelperRunner(join(host.dist, 'tmux-helper.js'), env);
    this.shell = new ResidentShell(env, this.helper.run);
    this.runner = this.shell.run;
  }

  readonly program = (): { path: string } | { off: string } => {
    const { enabled, path: wanted } = this.host.tmux();
    const path = this.path();
    if (!enabled) return { off: 'the setting termspan.tmux.enabled is off. The user can turn it on.' };
    return path
      ? { path }
      : { off: `"${wanted}" was not found. The user can install tmux, or set termspan.tmux.path.` };
  };

  readonly client = (): Tmux | undefined => {
    const path = this.path();
    return path === undefined ? undefined : new Tmux(this.runner, path, {});
  };

  async showPane({ socket, id }: PaneRef): Promise<void> {
    await this.client()
      ?.at({ path: socket })
      .attempt([
        ['select-window', '-t', id],
        ['select-pane', '-t', id],
      ]);
  }

  async isShown({ socket, id }: PaneRef): Promise<boolean> {
    const state = await this.client()
      ?.at({ path: socket })
      .show(id, ['pane_active', 'window_active'])
      .catch(() => undefined);
    return state?.pane_active === '1' && state.window_active === '1';
  }

  async isAttached(pane: PaneRef): Promise<boolean> {
    return (await clientsOf(pane, this.serverOf(pane))).length > 0;
  }

  async pidOf(pane: PaneRef): Promise<number> {
    return Number((await this.serverOf(pane).show(pane.id, ['pane_pid'])).pane_pid);
  }

  paste(pane: PaneRef, text: string): Promise<void> {
    return sendText(this.serverOf(pane), pane.id, text, { bracket: true });
  }

  press(pane: PaneRef, key: string): Promise<void> {
    return sendKey(this.serverOf(pane), pane.id, key, false);
  }

  async kill(pane: PaneRef): Promise<void> {
    await this.serverOf(pane).run(['kill-pane', '-t', pane.id]);
  }

  attachCommand({ socket, id }: PaneRef): Command {
    return { command: this.requiredPath(), args: ['-S', socket, 'attach-session', '-t', id] };
  }

  dispose(): void {
    this.shell.dispose();
    this.helper.dispose();
  }

  /** A pane's server, for actions that the user takes. No toolset limits those, so it may execute. */
  private serverOf({ socket }: PaneRef): Tmux {
    return new Tmux(this.runner, this.requiredPath(), { path: socket }, { mayExecute: true });
  }

  private requiredPath(): string {
    const path = this.path();
    if (!path)
      throw new Error(`"${this.host.tmux().path}" was not found. Install tmux, or set termspan.tmux.path.`);
    return path;
  }

  private path(): string | undefined {
    const wanted = this.host.tmux().path;
    if (this.found?.wanted !== wanted || Date.now() - this.found.at > rememberMs) {
      this.found = {
        wanted,
        path: isWindows ? undefined : findProgram(wanted),
        at: Date.now(),
      };
    }
    return this.found.path;
  }
}
