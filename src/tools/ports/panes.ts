import type { Command } from '../../system/run';
import type { PaneRef } from './caller';

/** What a window does with the tmux panes of its agents. It works also while the tmux tools are off. */
export interface Panes {
  /** Makes a pane the one that its session shows. */
  showPane(pane: PaneRef): Promise<void>;
  isShown(pane: PaneRef): Promise<boolean>;
  /** Whether any terminal at all, in the editor or not, is attached to its session. */
  isAttached(pane: PaneRef): Promise<boolean>;
  pidOf(pane: PaneRef): Promise<number>;
  paste(pane: PaneRef, text: string): Promise<void>;
  press(pane: PaneRef, key: string): Promise<void>;
  kill(pane: PaneRef): Promise<void>;
  /** The tmux client that shows this pane. */
  attachCommand(pane: PaneRef): Command;
}
