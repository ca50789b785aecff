import type { FSWatcher } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { watchFolder } from '../system/files';
import { type Image, imageBytes } from '../tools/ports/editor';
import { freeColumn } from './columns';

/** One image panel per agent. */
export class Images implements vscode.Disposable {
  private readonly panels = new Map<string, ImagePanel>();

  constructor(private readonly media: vscode.Uri) {}

  async show(owner: string, image: Image): Promise<void> {
    const panel = this.panels.get(owner) ?? new ImagePanel(this.media, () => this.panels.delete(owner));
    this.panels.set(owner, panel);
    await panel.show(image);
  }

  dispose(): void {
    vscode.Disposable.from(...this.panels.values()).dispose();
  }
}

/** The page is fixed. An image and its caption reach it as data, and an <img> runs no script. */
class ImagePanel implements vscode.Disposable {
  private readonly panel: vscode.WebviewPanel;
  private image?: Image;
  private watcher?: FSWatcher;
  private timer?: NodeJS.Timeout;

  constructor(media: vscode.Uri, closed: () => void) {
    const place = { viewColumn: freeColumn(), preserveFocus: true };
    const options = { enableScripts: true, localResourceRoots: [media] };
    this.panel = vscode.window.createWebviewPanel('termspan.image', 'Image', place, options);
    this.panel.webview.html = page(this.panel.webview, media);
    // The page asks each time it loads, which is each time its tab comes forward.
    this.panel.webview.onDidReceiveMessage(() => this.send());
    this.panel.onDidDispose(() => {
      this.image = undefined;
      this.watcher?.close();
      closed();
    });
  }

  async show(image: Image): Promise<void> {
    const first = !this.image;
    this.image = image;
    this.panel.title = basename(image.path);
    if (!first && !this.panel.visible) this.panel.reveal(freeColumn(), true);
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
    const stats = await stat(image.path).catch(() => undefined);
    const fits = stats?.isFile() && stats.size <= imageBytes;
    const content = fits ? await readFile(image.path).catch(() => undefined) : undefined;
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
