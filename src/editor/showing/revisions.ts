import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';
import type { Git } from '../../git/git';
import { type Blob, findBlob, readBlob } from '../../git/revisions';

export const revisionScheme = 'termspan-revision';

export function revisionUri(path: string, commit: string): vscode.Uri {
  return vscode.Uri.file(path).with({ scheme: revisionScheme, query: commit });
}

/** Serves revisions as bytes, so that the editor decodes one as it does the file itself. */
export function serveRevisions(git: Git): vscode.Disposable {
  const blobOf = async (uri: vscode.Uri): Promise<Blob> => {
    if (!/^[\da-f]+$/.test(uri.query)) throw vscode.FileSystemError.FileNotFound(uri);
    return findBlob(git, uri.with({ scheme: 'file' }).fsPath, uri.query).catch((error: unknown) => {
      throw vscode.FileSystemError.Unavailable(messageOf(error));
    });
  };
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  // A commit never changes, so there is nothing to watch.
  const nothing = (): vscode.Disposable => vscode.Disposable.from();
  const provider: vscode.FileSystemProvider = {
    stat: async (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await blobOf(uri)).size }),
    readFile: async (uri) => readBlob(git, await blobOf(uri)),
    readDirectory: () => [],
    onDidChangeFile: nothing,
    watch: nothing,
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(revisionScheme, provider, {
    isReadonly: true,
    isCaseSensitive: true,
  });
}
