import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import type { Diff } from '../../base/showing';
import { againstBranch, againstCommit, type ChangeSet, lastTurn, sinceStart } from '../../review/scopes';
import { baseOf } from '../../review/worktrees/finishing';
import { can, type Card } from '../../roster/card';
import { isUnder } from '../../system/paths';
import { quoted } from '../../tools/confirm/legible';
import { chooseAgent } from '../agents/choose-agent';
import { isRow, isWorktreeEntry } from '../agents/entries';
import { inform, pickerText } from '../notices';
import type { CommandHandlers } from '../wiring';
import type { Subject } from './changes-view';
import type { ReviewParts } from './parts';
import { uriOfThread } from './threads';

type Scope = 'turn' | 'all' | 'branch';

const isScope = (value: unknown): value is Scope => value === 'turn' || value === 'all' || value === 'branch';

export function showCommands(parts: ReviewParts): CommandHandlers {
  return {
    /** A key binding may pass the scope. */
    async showChanges(from?: unknown) {
      if (isWorktreeEntry(from)) return showWorktree(parts, from.worktree);
      const subject = await subjectOf(parts, from);
      if (!subject) return;
      const { review } = isRow(from) ? from : {};
      if (review?.is === 'file') {
        const { top } = await parts.turns.store.get(subject.journal);
        return parts.view.showOne(subject, { top, changes: [], isCurrent: false, skipped: 0 }, review.change);
      }
      if (review?.is === 'thread') return goToThread(parts, subject.journal, review.id);
      await show(parts, subject, isScope(from) ? from : 'turn');
    },
    async switchChanges(from?: unknown) {
      const subject = (!isRow(from) && parts.view.inFront(from)) || (await subjectOf(parts, from));
      if (!subject) return;
      const { top, agent } = await parts.turns.store.get(subject.journal);
      const tree = await parts.records.at(top);
      const base = tree && (await baseOf(parts.git, tree));
      const items = [
        ...(agent
          ? [
              { label: 'Last Turn', scope: 'turn' } as const,
              { label: 'Since the Agent Began', scope: 'all' } as const,
            ]
          : []),
        ...(base ? [{ label: pickerText(`Branch Against ${base}`), scope: 'branch' } as const] : []),
      ];
      const picked = await vscode.window.showQuickPick(items, {
        title: `Changes of ${quoted(subject.label)}`,
      });
      if (picked) await show(parts, subject, picked.scope);
    },
  };
}

/** Shows the multi-file diff that an agent has asked to show, once the user opens it. */
export async function showAsked(
  parts: ReviewParts,
  label: string,
  { path, many }: Extract<Diff, { revision: string }>,
): Promise<void> {
  if (!many) return;
  const { journal, commit } = many;
  const set = commit
    ? await againstCommit(parts.turns, journal, commit)
    : await sinceStart(parts.turns, journal, 'own');
  await present(
    parts,
    { journal, label },
    commit ? `Against ${commit.slice(0, 7)}` : 'Its Changes',
    inFolder(set, path),
  );
}

export function inFolder(set: ChangeSet, folder: string): ChangeSet {
  return { ...set, changes: set.changes.filter(({ path }) => isUnder(join(set.top, path), folder)) };
}

export async function showWorktree(parts: ReviewParts, top: string): Promise<void> {
  await show(parts, { journal: await parts.turns.store.open({ top }), label: basename(top) }, 'branch');
}

async function subjectOf({ inbox }: ReviewParts, from: unknown): Promise<Subject | undefined> {
  const cards = inbox.cards();
  const changed = cards.filter(({ changes }) => changes?.turn);
  const why = cards.map(({ changes }) => changes?.note).find(Boolean);
  const none =
    why ??
    (cards.length > 0
      ? 'No agent has checkpoints. The setting termspan.checkpoints turns them on.'
      : 'No agent is running.');
  const fitting = cards.filter(
    (card) =>
      can.review(card) && (changed.includes(card) || changed.length === 0 || card.phase === 'working'),
  );
  const card: Card | undefined = isRow(from)
    ? inbox.card(from.key)
    : await chooseAgent(inbox, fitting, 'Show Changes', none);
  const journal = card?.changes?.journal;
  if (card && !journal) inform(card.changes?.note ?? 'This agent has no checkpoints.');
  return card && journal ? { journal, label: card.label } : undefined;
}

async function show(parts: ReviewParts, subject: Subject, scope: Scope): Promise<void> {
  const { turns, records, git, follower } = parts;
  const { journal } = subject;
  await follower.settled();
  if (scope === 'turn') {
    const set = await lastTurn(turns, journal);
    const past = set.isEarlier ? 'Earlier Turn' : 'Last Turn';
    return present(parts, subject, set.isCurrent ? 'This Turn So Far' : past, set);
  }
  if (scope === 'all') return present(parts, subject, 'Since It Began', await sinceStart(turns, journal));
  const tree = await records.at((await turns.store.get(journal)).top);
  const base = tree && (await baseOf(git, tree));
  if (!base) throw new Error(`${quoted(subject.label)} is in no worktree with a base branch.`);
  return present(parts, subject, `Against ${base}`, await againstBranch(turns, journal, base));
}

async function present({ view }: ReviewParts, subject: Subject, what: string, set: ChangeSet): Promise<void> {
  if (set.changes.length > 0) await view.showAll(subject, what, set);
  else inform(`There are no changes to show for ${quoted(subject.label)}.`);
}

async function goToThread(
  { comments, turns, threads }: ReviewParts,
  journal: string,
  id: string,
): Promise<void> {
  const thread = (await comments.current(journal)).find((one) => one.id === id);
  if (!thread) return;
  const uri = uriOfThread(journal, (await turns.store.get(journal)).top, thread);
  await threads.draw(journal, true);
  await vscode.window.showTextDocument(uri, {
    selection: new vscode.Range(thread.line - 1, 0, thread.line - 1, 0),
  });
}
