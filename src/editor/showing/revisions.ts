import * as vscode from 'vscode';
import type { Git } from '../../git/git';
import { type Blob, findBlob, readBlob } from '../../git/revisions';
import { serveReadOnly } from './read-only';

export const revisionScheme = 'termspan-revision';
/** The scheme of a file as it is stored in a checkpoint. `review/sides.ts` makes these URIs. */
export const checkpointScheme = 'termspan-checkpoint';

export function revisionUri(path: string, commit: string): vscode.Uri {
  return vscode.Uri.file(path).with({ scheme: revisionScheme, query: commit });
}

export function serveRevisions(git: Git): vscode.Disposable {
  const blobOf = async (uri: vscode.Uri): Promise<Blob> => {
    if (!/^[\da-f]+$/.test(uri.query)) throw vscode.FileSystemError.FileNotFound(uri);
    return findBlob(git, uri.with({ scheme: 'file' }).fsPath, uri.query);
  };
  return serveReadOnly(revisionScheme, {
    size: async (uri) => (await blobOf(uri)).size,
    read: async (uri) => readBlob(git, await blobOf(uri)),
  });
}
