import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';
import { counted, listed } from '../../base/prose';
import { plainLine, shorten } from '../../base/text';
import { until } from '../../base/until';
import {
  assertAsTold,
  discard,
  removeMerged,
  type WorktreeState,
  worktreeStateOf,
} from '../../review/worktrees/finishing';
import { commitAndMerge, obstacleTo } from '../../review/worktrees/merging';
import type { KnownWorktree } from '../../review/worktrees/records';
import type { Card } from '../../roster/card';
import { isUnder } from '../../system/paths';
import { quoted } from '../../tools/confirm/legible';
import { isRow, isWorktreeEntry } from '../agents/entries';
import { workspaceFolders } from '../inspection';
import { flashStatus, inform, pickerText, warn, withProgress } from '../notices';
import { activeTab } from '../tab-groups';
import { discardDetail, mergeDetail } from './finish-text';
import { assertTrusted } from './new-worktree';
import type { ReviewParts } from './parts';
import { showWorktree } from './show-commands';
import { unsavedAnywhere } from './unsaved';
import { agentsIn, agentsWithTerminalIn } from './worktree-agents';

const title = 'Finish Worktree';
const closeMs = 5_000;

const nameOf = ({ branch, path }: KnownWorktree): string => branch ?? basename(path);

export async function finishWorktree(parts: ReviewParts, from: unknown): Promise<void> {
  const { git } = parts;
  assertTrusted();
  const tree = await chooseWorktree(parts, from);
  if (!tree) return;
  await assertQuiet(parts, tree.path);
  const standing = await worktreeStateOf(git, tree);
  const { target, commits, uncommitted } = standing;
  const hasWork = commits.length + uncommitted.length + standing.repositories.length > 0;
  const obstacle = hasWork ? await obstacleTo(git, standing) : undefined;
  const holds = `${counted(commits.length, 'commit')} to merge, ${counted(uncommitted.length, 'uncommitted file')}`;
  const merging = {
    label: pickerText(`Commit and Merge into ${target.branch ?? basename(target.path)}`),
    detail: pickerText(obstacle ?? holds),
    is: 'merge',
  };
  const showing = { label: 'Show Changes', is: 'show' };
  const picked = await vscode.window.showQuickPick(
    [
      ...(hasWork ? [merging, showing] : []),
      { label: 'Keep', detail: 'It stays as it is, and can be finished later.', is: 'keep' },
      {
        label: 'Discard',
        detail: hasWork
          ? 'Removes it, with all that is not merged.'
          : 'Removes it. All that git tracks in it is merged.',
        is: 'discard',
      },
    ],
    { title: `${title}: ${plainLine(nameOf(tree))}` },
  );
  try {
    if (picked?.is === 'show') await showWorktree(parts, tree.path);
    if (picked?.is === 'keep') flashStatus(`The worktree ${nameOf(tree)} is kept.`);
    if (picked?.is === 'discard') await askAndDiscard(parts, standing);
    if (picked?.is === 'merge' && obstacle) warn(`Nothing was merged. ${obstacle}`);
    else if (picked?.is === 'merge') await askAndMerge(parts, standing);
  } finally {
    parts.worktreesView.refresh();
  }
}

async function chooseWorktree(
  { inbox, records }: ReviewParts,
  from: unknown,
): Promise<KnownWorktree | undefined> {
  const given = isWorktreeEntry(from)
    ? from.worktree
    : isRow(from) && inbox.card(from.key)?.changes?.worktree;
  const inUse = inbox.own().cards.flatMap(({ changes }) => changes?.worktree ?? []);
  const found = await Promise.all((given ? [given] : inUse).map((path) => records.at(path)));
  const all = [
    ...found.flatMap((tree) => tree ?? []),
    ...(given ? [] : await records.near(workspaceFolders())),
  ];
  const trees = [...new Map(all.map((tree) => [tree.path, tree])).values()];
  if (trees.length === 0)
    inform('There is no worktree to finish. "Termspan: New Agent in Worktree" makes one.');
  if (trees.length < 2) return trees[0];
  const items = trees.map((tree) => ({
    tree,
    label: pickerText(nameOf(tree)),
    description: pickerText(agentsIn(inbox.cards(), tree.path)[0]?.label ?? tree.task ?? ''),
  }));
  return (
    await vscode.window.showQuickPick(items, {
      title,
      placeHolder: 'Which worktree?',
      matchOnDescription: true,
    })
  )?.tree;
}

/** Throws if an agent is at work in this checkout, or a file of it has unsaved edits. */
async function assertQuiet(
  { inbox }: ReviewParts,
  path: string,
  isOwn: (card: Card) => boolean = () => true,
): Promise<void> {
  const busy = agentsIn(inbox.cards(), path)
    .filter(isOwn)
    .find(({ phase }) => phase === 'working' || phase === 'needs_you');
  if (busy)
    throw new Error(
      `${quoted(busy.label)} is in the middle of a turn in ${path}. Wait for it, or interrupt it.`,
    );
  const unsaved = [...new Set(await unsavedAnywhere(inbox))].filter((file) => isUnder(file, path));
  if (unsaved.length > 0) throw new Error(`Save or revert ${listed(unsaved, 3)} first.`);
}

async function askAndDiscard(parts: ReviewParts, standing: WorktreeState): Promise<void> {
  const { tree } = standing;
  const pressed = await parts.dialogs.choose(
    `Discard the worktree ${quoted(nameOf(tree))}?`,
    discardDetail(standing, agentsWithTerminalIn(parts.inbox.cards(), tree.path)),
    ['Keep', 'Not Now'],
    ['Discard'],
  );
  if (pressed !== 'Discard') return;
  await assertQuiet(parts, tree.path);
  await assertAsTold(parts.git, standing);
  await closeTerminals(parts, tree.path);
  sayRemoved(`${nameOf(tree)} is discarded.`, await discard(parts, standing));
}

async function askAndMerge(parts: ReviewParts, standing: WorktreeState): Promise<void> {
  const { git, dialogs, inbox } = parts;
  const { tree, target, uncommitted } = standing;
  const suggested = tree.task || agentsIn(inbox.cards(), tree.path)[0]?.title || nameOf(tree);
  const message =
    uncommitted.length === 0
      ? ''
      : await vscode.window.showInputBox({
          title,
          prompt: `The commit message for ${counted(uncommitted.length, 'file')}`,
          ignoreFocusOut: true,
          value: shorten(plainLine(suggested), 72),
          validateInput: (text) => (text.trim() ? undefined : 'A commit needs a message.'),
        });
  if (message === undefined) return;
  const question = `Merge ${quoted(nameOf(tree))} into ${quoted(target.branch ?? '')}, and remove the worktree?`;
  const pressed = await dialogs.choose(
    question,
    mergeDetail(standing, agentsWithTerminalIn(inbox.cards(), tree.path)),
    ["Don't Merge", 'Not Now'],
    ['Merge', 'Merge and Keep Worktree'],
  );
  if (!pressed?.startsWith('Merge')) return;
  await assertQuiet(parts, tree.path);
  // A worktree may lie inside the main checkout, as Claude Code's own do.
  await assertQuiet(parts, target.path, ({ changes }) => (changes?.worktree ?? target.path) === target.path);
  const merged = await withProgress(`Merging ${nameOf(tree)}`, () => commitAndMerge(git, standing, message));
  if (merged.is === 'conflict') {
    warn(
      `The merge has conflicts in ${listed(merged.paths, 3)}. Resolve them and run Finish Worktree again, or abort the merge in Source Control.`,
    );
    return openConflict(target.path, merged.paths[0] ?? '');
  }
  const done = `${nameOf(tree)} is merged into ${target.branch}.`;
  if (pressed !== 'Merge') return inform(done);
  try {
    await assertQuiet(parts, tree.path);
    await closeTerminals(parts, tree.path);
    sayRemoved(done, await removeMerged(parts, standing));
  } catch (error) {
    warn(`${done} Its worktree is kept. ${messageOf(error)}`);
  }
}

function sayRemoved(done: string, remains: string | undefined): void {
  if (remains) warn(`${done} Some of its files could not be deleted, and are in ${remains}.`);
  else inform(`${done} Its worktree has been removed.`);
}

/**
 * Closes the worktree's terminals. Windows cannot remove a folder that a shell is in, and a running agent would
 * write to the folder again.
 */
async function closeTerminals({ inbox, setUpTerminals }: ReviewParts, path: string): Promise<void> {
  const open = (): Card[] => agentsWithTerminalIn(inbox.cards(), path);
  setUpTerminals.get(path)?.dispose();
  setUpTerminals.delete(path);
  await Promise.all(open().map((card) => inbox.act(card, { type: 'close' })));
  await until(() => open().length === 0, closeMs, 50);
}

/** Opens the git extension's merge editor. Without that extension, the file opens with its conflict markers. */
async function openConflict(top: string, path: string): Promise<void> {
  const { commands } = vscode;
  const uri = vscode.Uri.file(join(top, path));
  try {
    await commands.executeCommand('git.openRepository', top);
    await commands.executeCommand('git.refresh', vscode.Uri.file(top));
    await commands.executeCommand('git.openMergeEditor', uri);
    const isOpen = (): boolean => activeTab()?.label.includes(basename(path)) ?? false;
    if (await until(isOpen, 3_000, 50)) return;
  } catch {
    // The user has disabled the git extension.
  }
  await commands.executeCommand('vscode.open', uri);
}
