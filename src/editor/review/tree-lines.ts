// The files and the comments under a row, which are read from the store when the user unfolds them.
import { basename, join, posix } from 'node:path';
import * as vscode from 'vscode';
import { plainLine } from '../../base/text';
import { factsOfChange } from '../../review/change-text';
import { type Change, doubtWords, pathsOf } from '../../review/changes';
import { isUnsent } from '../../review/comments';
import { stepsOf } from '../../review/undo';
import type { Card } from '../../roster/card';
import type { RowEntry } from '../agents/entries';
import { checkpointScheme } from '../showing/revisions';
import type { ReviewParts } from './parts';
import { isHighlight } from './threads';

const maxLines = 200;

export async function filesUnder({ turns }: ReviewParts, { key, changes: known }: Card): Promise<RowEntry[]> {
  const id = known?.journal;
  const journal = id ? await turns.store.read(id) : undefined;
  const turn = journal?.turns.at(-1);
  if (!id || !journal || !turn) return [];
  const source = turns.sourceOf(id, journal.top);
  const changes = await source.objects.readJson<Change[]>(turn.changes);
  const undone = new Set((await stepsOf(source, turn)).map(({ path }) => path));
  const entries = changes.slice(0, maxLines).map((change): RowEntry => {
    const isUndone = pathsOf(change).some((path) => undone.has(path));
    const folder = posix.dirname(change.path);
    const facts = [...(isUndone ? ['undone'] : []), ...factsOfChange(change)];
    const item: vscode.TreeItem = {
      label: plainLine(basename(change.path)),
      description: [...facts, ...(folder === '.' ? [] : [plainLine(folder)])].join(' · '),
      tooltip: [
        change.path,
        facts.join(' · '),
        change.doubt && `It may be someone else's: ${doubtWords[change.doubt]}.`,
      ]
        .filter(Boolean)
        .join('\n'),
      accessibilityInformation: { label: [plainLine(change.path), ...facts].join(', ') },
      // With Termspan's URI scheme the file keeps its icon, but gets none of the git extension's decorations.
      resourceUri: vscode.Uri.file(join(journal.top, change.path)).with({ scheme: checkpointScheme }),
      iconPath: change.doubt ? new vscode.ThemeIcon('warning') : vscode.ThemeIcon.File,
      contextValue: isUndone ? 'file redoable' : 'file undoable',
    };
    return { key, review: { is: 'file', id: change.path, change, item } };
  });
  const more = { label: `and ${changes.length - maxLines} more` };
  return changes.length > maxLines
    ? [...entries, { key, review: { is: 'more', id: '', item: more } }]
    : entries;
}

export async function threadsUnder({ comments }: ReviewParts, { key, changes }: Card): Promise<RowEntry[]> {
  const threads = changes?.journal ? await comments.stored(changes.journal) : [];
  return threads
    .filter(({ isResolved }) => !isResolved)
    .slice(0, maxLines)
    .map((thread) => {
      const { id, path, line, comments: all, isOutdated } = thread;
      const { text = '', author } = all.at(-1) ?? {};
      const facts = [
        isOutdated && 'outdated',
        isUnsent(thread) && 'not sent',
        isHighlight(thread) ? 'highlighted' : plainLine(text),
      ];
      const item = {
        label: `${plainLine(basename(path))}:${line}`,
        description: facts.filter(Boolean).join(' · '),
        tooltip: `${path}:${line}\n${text}`,
        iconPath: new vscode.ThemeIcon(author === 'user' ? 'account' : 'hubot'),
      };
      return { key, review: { is: 'thread', id, item } };
    });
}
