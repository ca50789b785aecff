import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Inbox } from '../../roster/inbox';
import type { Page } from '../../tools/confirm/request-text';
import { activeTab, allTabs } from '../tab-groups';

export const requestScheme = 'termspan-request';

/** Shows a long request, a plan or an edit in a read-only tab, which closes when the request has ended. */
export class RequestPages implements vscode.Disposable {
  /** The pages, by the query of their URIs. Each opening gets a new query, since the editor caches a URI's content. */
  private readonly pages = new Map<string, Page & { key: string; id: string }>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(inbox: Inbox) {
    this.subscriptions = [
      vscode.workspace.registerTextDocumentContentProvider(requestScheme, {
        provideTextDocumentContent: ({ query, fragment }) => {
          const page = this.pages.get(query);
          return (fragment ? page?.before : page?.text) ?? 'This request has ended.';
        },
      }),
      inbox.onDidChange(() => this.forget(({ key, id }) => inbox.card(key)?.request?.id !== id)),
    ];
    // After a reload the tabs are still open, but their content is gone.
    this.closeForgotten();
  }

  /** The key of the agent whose request the user is reading. */
  inFront(): string | undefined {
    return this.pages.get(queryOf(activeTab()) ?? '')?.key;
  }

  async open(key: string, id: string, page: Page): Promise<void> {
    const query = randomUUID();
    this.forget((earlier) => earlier.id === id);
    this.pages.set(query, { ...page, key, id });
    const uri = vscode.Uri.from({ scheme: requestScheme, path: `/${page.name}`, query });
    // A preview tab would replace the user's own preview tab.
    const options = { preview: false };
    const { name, before, leadLines } = page;
    if (before === undefined) {
      await vscode.window.showTextDocument(uri, options);
      return;
    }
    const label = leadLines
      ? `${name} (proposed; it begins at line ${leadLines + 1} here)`
      : `${name} (proposed)`;
    // With no selection the editor scrolls to the first change, which would put that back under the picker.
    const selection = leadLines ? new vscode.Range(0, 0, 0, 0) : undefined;
    const original = uri.with({ fragment: 'before' });
    await vscode.commands.executeCommand('vscode.diff', original, uri, label, { ...options, selection });
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private forget(isOver: (page: { key: string; id: string }) => boolean): void {
    const over = [...this.pages].filter(([, page]) => isOver(page));
    for (const [query] of over) this.pages.delete(query);
    if (over.length > 0) this.closeForgotten();
  }

  private closeForgotten(): void {
    const isForgotten = (query: string | undefined): boolean => query !== undefined && !this.pages.has(query);
    const tabs = allTabs().filter((tab) => isForgotten(queryOf(tab)));
    if (tabs.length > 0) void vscode.window.tabGroups.close(tabs, true);
  }
}

function queryOf(tab: vscode.Tab | undefined): string | undefined {
  const input = tab?.input;
  if (input instanceof vscode.TabInputText && input.uri.scheme === requestScheme) return input.uri.query;
  return input instanceof vscode.TabInputTextDiff && input.modified.scheme === requestScheme
    ? input.modified.query
    : undefined;
}
