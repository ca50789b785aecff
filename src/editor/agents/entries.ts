// The elements of the tree views. The editor passes one to a command that is run from a view's menu.
import type * as vscode from 'vscode';
import { isObject } from '../../base/json';
import type { Change } from '../../review/changes';
import type { Line } from './row-items';

/** A changed file or a comment thread, two levels under a row. */
export type ReviewEntry = { id: string; item: vscode.TreeItem } & (
  { is: 'file'; change: Change } | { is: 'thread' | 'more' }
);

/** An agent's row, or a line or a review entry under that row. */
export interface RowEntry {
  key: string;
  line?: Line;
  review?: ReviewEntry;
}

export type Entry = RowEntry | { window: number } | { restore: true };

export interface WorktreeEntry {
  worktree: string;
}

export const isRow = (value: unknown): value is RowEntry => isObject(value) && typeof value.key === 'string';

export const isWorktreeEntry = (value: unknown): value is WorktreeEntry =>
  isObject(value) && typeof value.worktree === 'string';
