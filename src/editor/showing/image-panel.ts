import type { FSWatcher } from 'node:fs';
import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { readBytes, watchFolder } from '../../system/files';
import { type Image, maxImageBytes } from '../../tools/ports/editor';

/** A file is read again only once it has been left alone for this long, so that it is whole. */
const settleMs = 200;
/** A watcher ends with its folder, so a file that is gone is also looked for this often while its panel shows. */
const lookAgainMs = 2_000;

/**
 * Shows one image file in a webview, and follows changes to that file. The page's HTML is fixed: the image and its
 * caption reach it as data, and an <img> runs no script, even of an SVG.
 */
export class ImagePanel implements vscode.Disposable {
  private watcher?: FSWatcher;
  private timer?: NodeJS.Timeout;
  /** What the file last held. It is still shown after the file has been deleted. */
  private bytes?: Uint8Array;
  private isDisposed = false;

  constructor(
    private readonly panel: vscode.WebviewPanel,
    private image: Image,
    media: vscode.Uri,
    touched: (column: number) => void,
  ) {
    panel.webview.options = { enableScripts: true, localResourceRoots: [media] };
    panel.webview.html = page(panel.webview, media);
    panel.webview.onDidReceiveMessage((message) => {
      // The page loads again each time that its tab comes to the front.
      if (message === 'ready') {
        this.follow();
        void this.send();
      } else if (panel.viewColumn) {
        touched(panel.viewColumn);
      }
    });
    panel.onDidDispose(() => this.dispose());
    this.follow();
    // An agent may delete the file as soon as its call returns, which is before the page has loaded.
    void this.read();
  }

  async replace(image: Image, column: number): Promise<void> {
    this.image = image;
    this.bytes = undefined;
    if (!this.panel.visible) this.panel.reveal(column, true);
    this.follow();
    await this.send();
  }

  /** Stops following the file, and leaves the tab open. */
  dispose(): void {
    this.isDisposed = true;
    this.watcher?.close();
    clearTimeout(this.timer);
  }

  private follow(): void {
    if (this.isDisposed) return;
    const { path } = this.image;
    this.panel.title = basename(path);
    this.watcher?.close();
    this.watcher = watchFolder(dirname(path), (name) => {
      if (name === basename(path)) this.after(settleMs, () => this.send());
    });
  }

  private after(ms: number, job: () => Promise<void>): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      void job();
    }, ms);
  }

  private async lookAgain(): Promise<void> {
    if (!this.panel.visible) return;
    this.follow();
    if (await this.read()) await this.send();
    else if (!this.isDisposed) this.after(lookAgainMs, () => this.lookAgain());
  }

  /** Tells whether the file could be read. */
  private async read(): Promise<boolean> {
    const { image } = this;
    const content = await readBytes(image.path, maxImageBytes).catch(() => undefined);
    if (content && this.image === image) this.bytes = new Uint8Array(content);
    return content !== undefined;
  }

  private async send(): Promise<void> {
    const { image } = this;
    const isGone = !(await this.read());
    if (this.isDisposed || this.image !== image) return;
    void this.panel.webview.postMessage({ ...image, bytes: this.bytes, isGone });
    if (isGone) this.after(lookAgainMs, () => this.lookAgain());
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
    <p id="problem" role="status" hidden></p>
    <main class="fit" tabindex="0"><img alt="" hidden /></main>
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
