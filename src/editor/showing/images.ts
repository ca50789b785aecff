import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { asObject } from '../../base/json';
import { until } from '../../base/until';
import type { Image } from '../../tools/ports/editor';
import { ImagePanel } from './image-panel';
import { keyOf } from './tabs';

const appearMs = 20_000;
const typePrefix = 'termspan.image.';

/** The image panels. Each has a view type of its own, since the editor's tabs tell nothing else about a panel. */
export class Images implements vscode.Disposable {
  /** Both are keyed by the view type. */
  private readonly panels = new Map<string, ImagePanel>();
  private readonly serializers = new Map<string, vscode.Disposable>();

  /** `touched` is told the column of a panel in which the user has clicked, scrolled or pressed a key. */
  constructor(
    private readonly media: vscode.Uri,
    private readonly touched: (column: number) => void,
  ) {
    for (const tab of vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs)) {
      const viewType = tab.input instanceof vscode.TabInputWebview ? tab.input.viewType : '';
      // The editor puts a prefix of its own before the view type.
      if (viewType.includes(typePrefix))
        this.keepThroughReloads(viewType.slice(viewType.indexOf(typePrefix)));
    }
  }

  /** `tab` is the key of a panel in that column to use again. */
  async show(image: Image, column: number, tab?: string): Promise<void> {
    const type = [...this.panels.keys()].find((known) => tab?.endsWith(known)) ?? typePrefix + randomUUID();
    const panel = this.panels.get(type);
    if (panel) await panel.replace(image, column);
    else this.create(type, image, column);
    const isInFront = (): boolean =>
      vscode.window.tabGroups.all.some(({ activeTab }) => activeTab && keyOf(activeTab).endsWith(type));
    if (!(await until(isInFront, appearMs)))
      throw new Error('The image did not come to the front. Try again.');
  }

  /** The panels' tabs stay open, so that the editor restores them after a reload. */
  dispose(): void {
    vscode.Disposable.from(...this.panels.values()).dispose();
  }

  private create(type: string, image: Image, viewColumn: number): void {
    this.keepThroughReloads(type);
    const place = { viewColumn, preserveFocus: true };
    this.adopt(vscode.window.createWebviewPanel(type, 'Image', place), image);
  }

  /** The editor saves only the panels that have a serializer, and leaves an empty editor group for any other. */
  private keepThroughReloads(type: string): void {
    if (this.serializers.has(type)) return;
    const serializer = vscode.window.registerWebviewPanelSerializer(type, {
      deserializeWebviewPanel: async (panel, state) => {
        const image = imageIn(state);
        if (image) this.adopt(panel, image);
        else panel.dispose();
      },
    });
    this.serializers.set(type, serializer);
  }

  private adopt(panel: vscode.WebviewPanel, image: Image): void {
    const type = panel.viewType;
    this.panels.set(type, new ImagePanel(panel, image, this.media, this.touched));
    panel.onDidDispose(() => {
      this.panels.delete(type);
      this.serializers.get(type)?.dispose();
      this.serializers.delete(type);
    });
  }
}

/** The image that a panel's page had saved as its state. */
function imageIn(state: unknown): Image | undefined {
  const { version, path, mediaType, caption } = asObject(state);
  if (version !== 1 || typeof path !== 'string' || typeof mediaType !== 'string') return undefined;
  return { path, mediaType, caption: typeof caption === 'string' ? caption : undefined };
}
