import * as vscode from 'vscode';
import type { Alert } from '../roster/alerts';
import { notifyDesktop } from '../system/desktop';
import { withoutLinks } from '../base/editor-text';
import { setting } from './settings/reader';

export interface Toast extends Alert {
  show?: () => void;
}

const periodMs = 5_000;
const maxPerPeriod = 3;

/** Shows one toast per agent and three in all per period. Of those held back, each agent's newest follows. */
export class Toasts implements vscode.Disposable {
  private readonly recent = new Map<string, NodeJS.Timeout>();
  private readonly held = new Map<string, { toast: Toast; earlier: number }>();

  post(toast: Toast): void {
    this.held.set(toast.key, { toast, earlier: (this.held.get(toast.key)?.earlier ?? -1) + 1 });
    this.flush();
  }

  dispose(): void {
    for (const timer of this.recent.values()) clearTimeout(timer);
  }

  private flush(): void {
    for (const [key, { toast, earlier }] of this.held) {
      if (this.recent.size >= maxPerPeriod) return;
      if (this.recent.has(key)) continue;
      this.held.delete(key);
      if (toast.isStale?.()) continue;
      const expire = (): void => {
        this.recent.delete(key);
        this.flush();
      };
      this.recent.set(key, setTimeout(expire, periodMs));
      void present(toast, earlier);
    }
  }
}

async function present({ heading, message, level, show }: Toast, earlier: number): Promise<void> {
  const { window } = vscode;
  if (!window.state.focused && !vscode.env.remoteName && setting('termspan.desktopNotifications'))
    void notifyDesktop(heading, message);
  const text = withoutLinks(`${heading}: ${message}${earlier ? ` (and ${earlier} earlier)` : ''}`);
  const buttons = show ? ['Show'] : [];
  const answer = await (level === 'error'
    ? window.showErrorMessage(text, ...buttons)
    : level === 'warning'
      ? window.showWarningMessage(text, ...buttons)
      : window.showInformationMessage(text, ...buttons));
  if (answer) show?.();
}
