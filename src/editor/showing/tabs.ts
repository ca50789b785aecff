import * as vscode from 'vscode';
import { asObject } from '../../base/json';
import { type Group, longAgo, Places, type AgentTab } from './places';

const memoryKey = 'shownTabs.v1';
/**
 * A text editor scrolls by itself just after it opens, is restored, is resized or has its text changed. Scrolling
 * within this time is not taken for the user's.
 */
const settleMs = 1_500;
/** Someone who has typed this recently is about to type again. */
const typingMs = 3_000;

/** Keeps `places` in step with the editor's tabs, and with what the user does in them. */
export class Tabs implements vscode.Disposable {
  readonly places: Places;
  private readonly subscriptions: vscode.Disposable[];
  private readonly changedAt = new WeakMap<vscode.TextDocument, number>();
  private readonly topLines = new WeakMap<vscode.TextEditor, number>();
  private readonly appearedAt = new WeakMap<vscode.TextEditor, number>();
  private openedAt = 0;
  private typedAt = 0;
  private saved = '';

  /** Without `memory`, each restart would turn the agents' columns into the user's, and add new ones. */
  constructor(private readonly memory: vscode.Memento) {
    const { window, workspace, TextEditorSelectionChangeKind: by } = vscode;
    this.places = new Places(groups(), memory.get<AgentTab[]>(memoryKey));
    const update = (): void => {
      if (this.places.shown.length > 0) this.update();
    };
    const noteNew = (editors: readonly vscode.TextEditor[]): void => {
      for (const editor of editors) this.appearedAt.set(editor, this.appearedAt.get(editor) ?? Date.now());
    };
    noteNew(window.visibleTextEditors);
    this.subscriptions = [
      window.onDidChangeVisibleTextEditors(noteNew),
      window.tabGroups.onDidChangeTabs(update),
      window.tabGroups.onDidChangeTabGroups(update),
      workspace.onDidChangeTextDocument(({ document }) => this.changedAt.set(document, Date.now())),
      window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        if (kind === by.Keyboard) this.typedAt = Date.now();
        if (kind === by.Mouse || kind === by.Keyboard) this.touched(textEditor);
      }),
      window.onDidChangeTextEditorVisibleRanges(({ textEditor, visibleRanges: [top] }) => {
        const hasMoved = top !== undefined && top.start.line !== (this.topLines.get(textEditor) ?? 0);
        if (top) this.topLines.set(textEditor, top.start.line);
        const since = Math.max(
          this.openedAt,
          this.appearedAt.get(textEditor) ?? 0,
          this.changedAt.get(textEditor.document) ?? 0,
        );
        if (hasMoved && Date.now() - since > settleMs) this.touched(textEditor);
      }),
    ];
  }

  get isUserTyping(): boolean {
    return Date.now() - this.typedAt < typingMs;
  }

  update(): void {
    this.places.update(groups());
    this.save();
  }

  /** Runs `open`, which opens a tab in `column`, and closes the owner's tabs that the new one replaces. */
  async fill(
    column: number,
    { owner, kind }: Pick<AgentTab, 'owner' | 'kind'>,
    open: () => Promise<void>,
  ): Promise<void> {
    const earlier = this.places.at(column)?.tabs ?? [];
    this.openedAt = Infinity;
    try {
      await open();
    } finally {
      this.openedAt = Date.now();
    }
    this.places.update(groups());
    const replaced = this.places.opened(owner, kind, column, earlier).flatMap(({ key, column: at }) => {
      const group = vscode.window.tabGroups.all.find(({ viewColumn }) => Number(viewColumn) === at);
      return group?.tabs.find((tab) => keyOf(tab) === key && !tab.isDirty && !tab.isPinned) ?? [];
    });
    this.save();
    // Closing can fail, since the user may just have closed one of these tabs.
    if (replaced.length > 0)
      await vscode.window.tabGroups.close(replaced, true).then(undefined, () => undefined);
  }

  touchedColumn(column: number): void {
    this.places.touched(column);
    this.save();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** The two editors of a diff have no `viewColumn`, so their group is found by its active tab. */
  private touched({ viewColumn, document }: vscode.TextEditor): void {
    if (this.places.shown.length === 0) return;
    const isSide = ({ activeTab }: vscode.TabGroup): boolean =>
      activeTab?.input instanceof vscode.TabInputTextDiff &&
      keyOf(activeTab).includes(document.uri.toString());
    const columns = viewColumn
      ? [viewColumn]
      : vscode.window.tabGroups.all.filter(isSide).map((group) => group.viewColumn);
    for (const column of columns) this.touchedColumn(column);
  }

  /** Stores whether a tab was touched but not when, since otherwise each keystroke would cause a write. */
  private save(): void {
    const stored = this.places.shown.map((tab) => ({
      ...tab,
      touchedAt: tab.touchedAt === undefined ? undefined : longAgo,
    }));
    if (this.saved === JSON.stringify(stored)) return;
    this.saved = JSON.stringify(stored);
    void this.memory.update(memoryKey, stored);
  }
}

/** Identifies a tab by what it shows. */
export function keyOf({ input, label }: vscode.Tab): string {
  const { viewType, original, modified, uri } = asObject(input);
  const parts = [viewType, original, modified, uri].filter(
    (part) => typeof part === 'string' || part instanceof vscode.Uri,
  );
  return parts.join(' ') || label;
}

function groups(): Group[] {
  return vscode.window.tabGroups.all
    .map(({ viewColumn, isActive, activeTab, tabs }) => ({
      column: viewColumn,
      isActive,
      isTerminal: activeTab?.input instanceof vscode.TabInputTerminal,
      tabs: tabs.map(keyOf),
      front: activeTab && keyOf(activeTab),
    }))
    .sort((a, b) => a.column - b.column);
}
