import { randomUUID } from 'node:crypto';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { tabText } from '../../base/editor-text';
import { Emitter } from '../../base/events';
import { wrapped } from '../../base/prose';
import { plainLine, shorten } from '../../base/text';
import { remarksOn } from '../../review/change-text';
import type { Change } from '../../review/changes';
import type { ChangeSet } from '../../review/scopes';
import { pictures } from '../showing/files';
import { activeTab, allTabs } from '../tab-groups';
import { type Sides, textUri } from './sides';

/** Whose changes a view shows. */
export interface Subject {
  journal: string;
  label: string;
}

interface OpenDiff extends Subject {
  top: string;
  /**
   * The label of the diff's tab begins with this. No API gives anything else by which to recognise a multi-file
   * diff.
   */
  title: string;
}

/** The URI scheme of a multi-file diff. The buttons in its title bar pass that URI to their commands. */
export const changesScheme = 'termspan-changes';
const memoryKey = 'shownChanges.v1';
const maxFiles = 1_000;
/** The width to which remarks are wrapped. It fits one side of a diff in a small window. */
const remarkChars = 44;
const maxRemembered = 20;

const shows = ({ label }: vscode.Tab, { title }: OpenDiff): boolean =>
  label === title || label.startsWith(`${title} (`);

/** Opens changes in the editor's diff views, and tracks which of those are open. Opening one takes the keyboard. */
export class ChangesView implements vscode.Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  /** The diff that was most recently in front comes first. */
  private shown: OpenDiff[];
  private signature = '';
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly subscriptions = [
    vscode.window.tabGroups.onDidChangeTabs(() => this.update()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.update()),
  ];

  constructor(
    private readonly sides: Sides,
    private readonly memory: vscode.Memento,
  ) {
    this.shown = memory.get<OpenDiff[]>(memoryKey) ?? [];
    this.update();
  }

  open(): OpenDiff[] {
    const tabs = allTabs();
    return this.shown.filter((view) => tabs.some((tab) => shows(tab, view)));
  }

  /** The subject of the diff whose title bar button passed `from`, or else of the diff in front. */
  inFront(from?: unknown): Subject | undefined {
    if (from instanceof vscode.Uri && from.scheme === changesScheme)
      return { journal: from.path.slice(1), label: from.query };
    const tab = activeTab();
    return tab && this.shown.find((view) => shows(tab, view));
  }

  /** Opens a multi-file diff. The subject's previous one is closed, since an open one cannot be given other files. */
  async showAll(subject: Subject, what: string, set: ChangeSet): Promise<void> {
    const { journal, label } = subject;
    const earlier = this.shown.filter((view) => view.journal === journal);
    const stale = allTabs().filter(
      (tab) =>
        !tab.isDirty &&
        !tab.isPinned &&
        !(tab.input instanceof vscode.TabInputTextDiff) &&
        earlier.some((view) => shows(tab, view)),
    );
    const [pairs] = await Promise.all([
      this.sides.pairsOf(journal, { ...set, changes: set.changes.slice(0, maxFiles) }),
      stale.length > 0 && vscode.window.tabGroups.close(stale, true),
    ]);
    const remarks = remarksOn(set, maxFiles).replace(/.+/g, (line) =>
      wrapped(line, remarkChars, 9).join('\n  '),
    );
    const about = remarks ? [{ modifiedUri: textUri(join(set.top, 'About These Changes'), remarks) }] : [];
    const title = this.remember(subject, set.top, what);
    // In VS Code 1.139 the public command vscode.changes gives its tab no URI, which the title bar buttons need.
    await vscode.commands.executeCommand('_workbench.openMultiDiffEditor', {
      multiDiffSourceUri: vscode.Uri.from({
        scheme: changesScheme,
        path: `/${journal}`,
        query: label,
        fragment: randomUUID(),
      }),
      title,
      resources: [...about, ...pairs],
    });
    // As a preview tab, the diff would be replaced by the first file that the user opens from it.
    if (this.inFront()?.journal === journal)
      await vscode.commands.executeCommand('workbench.action.keepEditor');
  }

  async showOne(subject: Subject, set: ChangeSet, change: Change): Promise<void> {
    const isPicture = pictures.test(change.path);
    const [pair] = await this.sides.pairsOf(subject.journal, { ...set, changes: [change] }, isPicture);
    const { originalUri, modifiedUri } = pair ?? {};
    if (isPicture && !(originalUri && modifiedUri))
      return vscode.commands.executeCommand('vscode.open', originalUri ?? modifiedUri);
    const nothing = textUri(join(set.top, change.path), '');
    const title = this.remember(subject, set.top, plainLine(basename(change.path)));
    await vscode.commands.executeCommand(
      'vscode.diff',
      originalUri ?? nothing,
      modifiedUri ?? nothing,
      title,
    );
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, ...this.watchers.values()).dispose();
  }

  private remember({ journal, label }: Subject, top: string, what: string): string {
    const open = this.open();
    const plain = tabText(`${shorten(plainLine(label), 40)}: ${what}`);
    let title = plain;
    for (let number = 2; open.some((view) => view.title === title && view.journal !== journal); number++)
      title = `${plain} ${number}`;
    this.shown = [{ journal, label, top, title }, ...open.filter((view) => view.title !== title)].slice(
      0,
      maxRemembered,
    );
    void this.memory.update(memoryKey, this.shown);
    return title;
  }

  private update(): void {
    const front = this.inFront();
    this.shown = this.shown.toSorted((a, b) => Number(b === front) - Number(a === front));
    const open = this.open();
    const signature = JSON.stringify(open);
    if (signature === this.signature) return;
    this.signature = signature;
    // VS Code 1.139 does not notice changes to a multi-file diff's files outside the workspace folders, as in a
    // worktree, unless something watches them.
    const outside = new Set(
      open.map(({ top }) => top).filter((top) => !vscode.workspace.getWorkspaceFolder(vscode.Uri.file(top))),
    );
    for (const [top, watcher] of this.watchers) {
      if (outside.has(top)) continue;
      this.watchers.delete(top);
      watcher.dispose();
    }
    for (const top of outside)
      if (!this.watchers.has(top))
        this.watchers.set(
          top,
          vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(top, '**')),
        );
    this.changed.fire();
  }
}
