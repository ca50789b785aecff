import type * as vscode from 'vscode';

/** Has a part disposed with the extension, and returns that part. */
export type Own = <T extends vscode.Disposable>(part: T) => T;

/** Handlers by their command's id, without the prefix "termspan.". */
export type CommandHandlers = Record<string, (...args: never[]) => unknown>;
