import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { type Diff, multiFileDiffOf, pathOf, type Showing } from '../../base/showing';
import { SerialQueue } from '../../base/serial-queue';
import type { Git } from '../../git/git';
import { findBareAbove } from '../../git/layout';
import type { Disclosure } from './disclosure';
import { type Loaded, loadDiff, loadFile } from './files';
import { Images } from './images';
import { serveRevisions } from './revisions';
import { Tabs } from './tabs';

interface Parts {
  git: Git;
  disclosure: Disclosure;
  media: vscode.Uri;
  memory: vscode.Memento;
  isRunning: (owner: string) => boolean;
  showMany: (owner: string, diff: Extract<Diff, { revision: string }>) => Promise<void>;
}

const openMs = 20_000;

/**
 * Opens the files, images and diffs that agents show. All of them go through here, so that none covers the user's
 * work.
 */
export class Stage implements vscode.Disposable {
  private readonly images: Images;
  private readonly tabs: Tabs;
  private readonly revisions: vscode.Disposable;
  /** Openings go one at a time, since each one changes where the next can go. */
  private readonly queue = new SerialQueue();

  constructor(private readonly parts: Parts) {
    this.tabs = new Tabs(parts.memory);
    this.images = new Images(parts.media, (column) => this.tabs.touchedColumn(column));
    this.revisions = serveRevisions(parts.git);
  }

  get isUserTyping(): boolean {
    return this.tabs.isUserTyping;
  }

  /** Throws what `show` would, and opens nothing. */
  async check(owner: string, showing: Showing): Promise<void> {
    if (!multiFileDiffOf(showing)) await this.load(owner, showing);
  }

  /** Returns undefined if there is no room. If the user has `asked` to see the item, it may cover a tab of theirs. */
  async show(owner: string, showing: Showing, asked = false): Promise<{ line?: number } | undefined> {
    const many = multiFileDiffOf(showing);
    // A multi-file diff always takes the keyboard, so it opens only when the user asks.
    if (many) return asked ? this.parts.showMany(owner, many).then(() => ({})) : undefined;
    const loaded = await this.load(owner, showing);
    if (loaded.isVisible) return {};
    const isPlaced = await this.queue.run(() => withinLimit(this.place(owner, showing, loaded, asked)));
    return isPlaced ? { line: loaded.line } : undefined;
  }

  dispose(): void {
    vscode.Disposable.from(this.images, this.tabs, this.revisions).dispose();
  }

  private async load(owner: string, showing: Showing): Promise<Loaded> {
    const { git } = this.parts;
    if ('image' in showing) {
      const { places } = this.tabs;
      const reusable = (column: number): string | undefined =>
        [places.idlePanel(owner), ...places.replaceable(owner, 'image')].find((tab) => tab?.column === column)
          ?.key;
      return { open: (column) => this.images.show(showing.image, column, reusable(column)) };
    }
    await this.admit(pathOf(showing));
    if ('file' in showing) return loadFile(showing.file);
    if ('file' in showing.diff) await this.admit(showing.diff.file);
    return loadDiff(git, showing.diff);
  }

  /** Throws if opening this file could run a program. Otherwise tells `disclosure` that an agent is opening it. */
  private async admit(path: string): Promise<void> {
    // The editor's git extension runs "git status" in the folder of any visible file.
    const bare = await findBareAbove(dirname(path));
    if (bare !== undefined) {
      throw new Error(
        `${path} was not opened: git takes ${bare} for a repository, and the editor would run what its config file names. The user can open it if they trust that folder.`,
      );
    }
    await this.parts.disclosure.willLoad(path);
  }

  private async place(owner: string, showing: Showing, loaded: Loaded, asked: boolean): Promise<boolean> {
    const { disclosure, isRunning } = this.parts;
    const open = (column: number): Promise<void> =>
      disclosure.whileSelecting(loaded.selection, () => loaded.open(column));
    const { places } = this.tabs;
    this.tabs.update();
    const takesKeyboard = 'file' in showing && showing.file.focus;
    const panel = 'image' in showing ? places.idlePanel(owner) : undefined;
    const column = takesKeyboard ? undefined : (panel?.column ?? places.columnFor(owner, isRunning));
    if (column !== undefined)
      await this.tabs.fill(column, { owner, kind: 'image' in showing ? 'image' : 'file' }, () =>
        open(column),
      );
    else if (takesKeyboard || asked) await open(places.columnForUser());
    else return false;
    return true;
  }
}

/** Another extension's custom editor may never finish opening, and must not hold up the next opening. */
async function withinLimit<T>(opening: Promise<T>): Promise<T> {
  const finished = new AbortController();
  const late = delay(openMs, undefined, { signal: finished.signal }).then(() => {
    throw new Error(`The editor has not opened it within ${openMs / 1000} seconds. It may still appear.`);
  });
  return Promise.race([opening, late]).finally(() => finished.abort());
}
