import { randomUUID } from 'node:crypto';
import type { FSWatcher } from 'node:fs';
import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { until } from '../../base/until';
import { readBytes, watchFolder } from '../../system/files';
import { type Image, imageBytes } from '../../tools/ports/editor';
import { keyOf } from './tabs';

const appearMs = 20_000;

/** The image panels. Each has a view type of its own, which is all that the editor tells of a panel's tab. */
export class Images implements vscode.Disposable {
  private readonly panels = new Map<string, ImagePanel>();

  constructor(
    private readonly media: vscode.Uri,
    private readonly touched: (column: number) => void,
  ) {}

  /** `tab` is the key of a panel in that column to use again. */
  async show(image: Image, column: number, tab?: string): Promise<void> {
    const type =
      [...this.panels.keys()].find((known) => tab?.endsWith(known)) ?? `termspan.image.${randomUUID()}`;
    const events = { touched: this.touched, closed: () => this.panels.delete(type) };
    const panel = this.panels.get(type) ?? new ImagePanel(type, column, this.media, events);
    this.panels.set(type, panel);
    await panel.show(image, column);
    const isInFront = (): boolean =>
      vscode.window.tabGroups.all.some(({ activeTab }) => activeTab && keyOf(activeTab).endsWith(type));
    if (!(await until(isInFront, appearMs)))
      throw new Error('The image did not come to the front. Try again.');
  }

  dispose(): void {
    vscode.Disposable.from(...this.panels.values()).dispose();
  }
}

interface PanelEvents {
  /** The user has clicked, scrolled or pressed a key in the panel. */
  touched: (column: number) => void;
  closed: () => void;
}

/** The page is fixed. An image and its caption reach it as data, and an <img> runs no script. */
class ImagePanel implements vscode.Disposable {
  private readonly panel: vscode.WebviewPanel;
  private image?: Image;
  private watcher?: FSWatcher;
  private timer?: NodeJS.Timeout;

  constructor(type: string, viewColumn: number, media: vscode.Uri, { touched, closed }: PanelEvents) {
    const place = { viewColumn, preserveFocus: true };
    const options = { enableScripts: true, localResourceRoots: [media] };
    this.panel = vscode.window.createWebviewPanel(type, 'Image', place, options);
    this.panel.webview.html = page(this.panel.webview, media);
    this.panel.webview.onDidReceiveMessage((message) => {
      // The page is ready each time it loads, which is each time its tab comes forward.
      if (message === 'ready') void this.send();
      else if (this.panel.viewColumn) touched(this.panel.viewColumn);
    });
    this.panel.onDidDispose(() => {
      this.image = undefined;
      this.watcher?.close();
      closed();
    });
  }

  async show(image: Image, column: number): Promise<void> {
    const first = !this.image;
    this.image = image;
    this.panel.title = basename(image.path);
    if (!first && !this.panel.visible) this.panel.reveal(column, true);
    this.follow(image.path);
    if (!first) await this.send();
  }

  dispose(): void {
    this.panel.dispose();
  }

  private follow(path: string): void {
    this.watcher?.close();
    this.watcher = watchFolder(dirname(path), (name) => {
      if (name !== basename(path)) return;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.send(), 200);
    });
  }

  private async send(): Promise<void> {
    const { image } = this;
    if (!image) return;
    const content = await readBytes(image.path, imageBytes).catch(() => undefined);
    if (this.image === image)
      void this.panel.webview.postMessage({ ...image, bytes: content && new Uint8Array(content) });
  }
}

function page(webview: vscode.Webview, media: vscode.Uri): string {
  const url = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(media, name)).toString();
  const policy = `default-src 'none'; img-src blob:; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="${policy}" />
    <link rel="stylesheet" href="${url('image.css')}" />
  </head>
  <body>
    <main class="fit" tabindex="0"><img alt="" /></main>
    <footer>
      <p id="caption"></p>
      <span id="size"></span>
      <button id="out" aria-label="Zoom out">−</button>
      <button id="in" aria-label="Zoom in">+</button>
      <button id="actual">100%</button>
      <button id="fit">Fit</button>
    </footer>
    <script src="${url('image.js')}"></script>
  </body>
</html>`;
}
