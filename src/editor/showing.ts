import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Diff, Showing } from '../tools/ports/editor';
import { freeColumn } from './columns';
import { openFile } from './files';
import { commitOf, contentAt } from './git';
import { Images } from './images';

const scheme = 'termspan-revision';

export function pathOf(showing: Showing): string {
  return ('file' in showing ? showing.file : 'image' in showing ? showing.image : showing.diff).path;
}

/** Puts files, images and diffs before the user. */
export class Stage implements vscode.Disposable {
  private readonly images: Images;
  private readonly revisions = vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: (uri) =>
      /^[\da-f]+$/.test(uri.query) ? contentAt(uri.with({ scheme: 'file' }).fsPath, uri.query) : '',
  });

  constructor(media: vscode.Uri) {
    this.images = new Images(media);
  }

  async show(owner: string, showing: Showing): Promise<{ line?: number }> {
    if ('file' in showing) return openFile(showing.file);
    await ('image' in showing ? this.images.show(owner, showing.image) : showDiff(showing.diff));
    return {};
  }

  dispose(): void {
    vscode.Disposable.from(this.images, this.revisions).dispose();
  }
}

async function showDiff(diff: Diff): Promise<void> {
  const now = vscode.Uri.file(diff.path);
  const [before, label] =
    'file' in diff
      ? [vscode.Uri.file(diff.file), basename(diff.file)]
      : [now.with({ scheme, query: await commitOf(diff.path, diff.revision) }), diff.revision];
  const options = { viewColumn: freeColumn(), preserveFocus: true };
  await vscode.commands.executeCommand(
    'vscode.diff',
    before,
    now,
    `${label} ↔ ${basename(diff.path)}`,
    options,
  );
}
