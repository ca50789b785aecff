import type { Command } from '../../system/run';
import type { PaneRef } from './caller';

/**
 * What a window does with the tmux panes of its agents. These methods work even while the tmux tools are off.
 */
export interface Panes {
  /** Makes a pane the one that its session shows. */
  showPane(pane: PaneRef): Promise<void>;
  isShown(pane: PaneRef): Promise<boolean>;
  /** Whether any terminal, in the editor or outside it, is attached to the pane's session. */
  isAttached(pane: PaneRef): Promise<boolean>;
  pidOf(pane: PaneRef): Promise<number>;
  paste(pane: PaneRef, text: string): Promise<void>;
  press(pane: PaneRef, key: string): Promise<void>;
  kill(pane: PaneRef): Promise<void>;
  /** The command that starts a tmux client which shows this pane. */
  attachCommand(pane: PaneRef): Command;
}
