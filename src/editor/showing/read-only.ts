import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';

export interface ReadOnlyFiles {
  size(uri: vscode.Uri): Promise<number>;
  read(uri: vscode.Uri): Promise<Uint8Array>;
}

/** Serves files that never change as bytes, so that the editor decodes one as it does a file on disk. */
export function serveReadOnly(scheme: string, files: ReadOnlyFiles): vscode.Disposable {
  const unavailable = (error: unknown): never => {
    throw error instanceof vscode.FileSystemError
      ? error
      : vscode.FileSystemError.Unavailable(messageOf(error));
  };
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  const nothing = (): vscode.Disposable => vscode.Disposable.from();
  const provider: vscode.FileSystemProvider = {
    stat: async (uri) => ({
      type: vscode.FileType.File,
      ctime: 0,
      mtime: 0,
      size: await files.size(uri).catch(unavailable),
    }),
    readFile: (uri) => files.read(uri).catch(unavailable),
    readDirectory: () => [],
    onDidChangeFile: nothing,
    watch: nothing,
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(scheme, provider, {
    isReadonly: true,
    isCaseSensitive: true,
  });
}
