import { join } from 'node:path';
import type * as vscode from 'vscode';
import type { Diff } from '../../base/showing';
import { Comments } from '../../review/comments';
import { Follower } from '../../review/follower';
import { Saves } from '../../review/store/saves';
import { Store } from '../../review/store/store';
import { problemOf, Turns } from '../../review/turns';
import type { MadeWorktree } from '../../review/worktrees/making';
import { WorktreeRecords } from '../../review/worktrees/records';
import type { Card } from '../../roster/card';
import { livenessOf } from '../../system/processes/table';
import type { Review } from '../../tools/ports/review';
import type { WorktreeRequest } from '../../tools/window/agent-starter';
import type { RowEntry } from '../agents/entries';
import { onDidChangeSettings, setting } from '../settings/reader';
import type { CommandHandlers } from '../wiring';
import { ChangesView } from './changes-view';
import { commentCommands } from './comment-commands';
import { finishWorktree } from './finish-worktree';
import { newAgentInWorktree } from './new-worktree';
import type { ReviewNeeds, ReviewParts } from './parts';
import { prepareWorktree } from './prepare-worktree';
import { showAsked, showCommands } from './show-commands';
import { Sides } from './sides';
import { Threads } from './threads';
import { toolAccess } from './tool-access';
import { filesUnder, threadsUnder } from './tree-lines';
import { undoCommands } from './undo-commands';
import { unsavedFiles } from './unsaved';
import { WorktreesView } from './worktrees-view';

export interface BuiltReview {
  follower: Follower;
  tools: Review;
  commands: CommandHandlers;
  read(uri: vscode.Uri): Promise<Uint8Array>;
  saved(paths: string[]): Promise<void>;
  unsaved(): Promise<string[]>;
  entriesUnder(card: Card, line: 'changes' | 'comments'): Promise<RowEntry[]>;
  showAsked(label: string, diff: Extract<Diff, { revision: string }>): Promise<void>;
  prepareWorktree(wish: WorktreeRequest): Promise<MadeWorktree>;
}

/**
 * Builds checkpoints, comments and worktrees. This file is a separate bundle, which `ReviewGateway` loads on
 * demand.
 */
export function buildReview(needs: ReviewNeeds): BuiltReview {
  const { own, git, root, inbox, processes, log } = needs;
  const folder = join(root, 'checkpoints');
  const store = new Store(
    folder,
    async (agent) => agent !== undefined && (await livenessOf(processes, agent)) !== 'gone',
  );
  const turns = new Turns(git, store, new Saves(folder));
  const comments = new Comments(store);
  let isOn = setting('termspan.checkpoints');
  const follower = own(new Follower({ ...needs, turns, comments, isOn: () => isOn }));
  const records = new WorktreeRecords(root, git);
  const sides = new Sides(turns);
  const view = own(new ChangesView(sides, needs.memory));
  const parts: ReviewParts = {
    ...needs,
    turns,
    comments,
    follower,
    records,
    view,
    threads: own(new Threads({ store, comments, inbox, view })),
    worktreesView: own(new WorktreesView(records, inbox)),
    setUpTerminals: new Map(),
  };
  own(follower.onDidChange(inbox.refresh));
  own(
    onDidChangeSettings('termspan', () => {
      isOn = setting('termspan.checkpoints');
      follower.look();
      inbox.refresh();
    }),
  );
  store.trim().catch((error: unknown) => log.warn(`Old checkpoints were not removed: ${problemOf(error)}`));
  return {
    follower,
    tools: toolAccess(parts),
    commands: {
      ...showCommands(parts),
      ...commentCommands(parts),
      ...undoCommands(parts),
      newAgentInWorktree: (id?: unknown) => newAgentInWorktree(parts, id),
      finishWorktree: (from?: unknown) => finishWorktree(parts, from),
    },
    read: (uri) => sides.read(uri),
    saved: (paths) => turns.saves.add(paths),
    unsaved: unsavedFiles,
    entriesUnder: (card, line) => (line === 'changes' ? filesUnder : threadsUnder)(parts, card),
    showAsked: (label, diff) => showAsked(parts, label, diff),
    prepareWorktree: (wish) => prepareWorktree(parts, wish),
  };
}
