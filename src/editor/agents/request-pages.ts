import * as vscode from 'vscode';
import type { Inbox } from '../../roster/inbox';
import type { Page } from '../../tools/confirm/request-text';

export const requestScheme = 'termspan-request';

/** Shows a long request, a plan or an edit in a read-only tab, which closes when the request has ended. */
export class RequestPages implements vscode.Disposable {
  /** By the request's id, which is the query of its pages' addresses. */
  private readonly pages = new Map<string, Page & { key: string }>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly inbox: Inbox) {
    this.subscriptions = [
      vscode.workspace.registerTextDocumentContentProvider(requestScheme, {
        provideTextDocumentContent: ({ query, fragment }) => {
          const page = this.pages.get(query);
          return (fragment ? page?.before : page?.text) ?? 'This request has ended.';
        },
      }),
      inbox.onDidChange(() => this.closeEnded()),
    ];
  }

  /** The key of the agent whose request the user is reading. */
  inFront(): string | undefined {
    return this.pages.get(idOf(vscode.window.tabGroups.activeTabGroup.activeTab) ?? '')?.key;
  }

  async open(key: string, id: string, page: Page): Promise<void> {
    this.pages.set(id, { ...page, key });
    const uri = vscode.Uri.from({ scheme: requestScheme, path: `/${page.name}`, query: id });
    // A preview would take the place of the user's own.
    const options = { preview: false };
    if (page.before === undefined) await vscode.window.showTextDocument(uri, options);
    else
      await vscode.commands.executeCommand(
        'vscode.diff',
        uri.with({ fragment: 'before' }),
        uri,
        `${page.name} (proposed)`,
        options,
      );
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private closeEnded(): void {
    const { tabGroups } = vscode.window;
    for (const [id, { key }] of this.pages) {
      if (this.inbox.card(key)?.request?.id === id) continue;
      this.pages.delete(id);
      void tabGroups.close(
        tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => idOf(tab) === id),
        true,
      );
    }
  }
}

function idOf(tab: vscode.Tab | undefined): string | undefined {
  const input = tab?.input;
  if (input instanceof vscode.TabInputText && input.uri.scheme === requestScheme) return input.uri.query;
  return input instanceof vscode.TabInputTextDiff && input.modified.scheme === requestScheme
    ? input.modified.query
    : undefined;
}
