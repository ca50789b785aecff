// The details in the dialogs of Finish Worktree. `closing` lists the agents whose terminals would be closed.
import { counted, listed } from '../../base/prose';
import { plainLine } from '../../base/text';
import type { WorktreeState } from '../../review/worktrees/finishing';
import type { Card } from '../../roster/card';
import { quoted } from '../../tools/confirm/legible';

const maxNamed = 8;

export function discardDetail(standing: WorktreeState, closing: Card[]): string {
  const { tree, commits, uncommitted, repositories } = standing;
  const fate = tree.isNewBranch || !tree.branch ? 'lost' : 'kept on its branch';
  const lines = [
    commits.length > 0 && `${counted(commits.length, 'unmerged commit')}, ${fate}: ${commitList(commits)}`,
    uncommitted.length > 0 &&
      `${counted(uncommitted.length, 'uncommitted file')}, lost for good: ${listed(uncommitted, maxNamed)}`,
    repositories.length > 0 &&
      `Submodules and repositories with work of their own, lost for good: ${listed(repositories, maxNamed)}`,
    ...removalLines(standing, closing),
  ];
  return lines.filter(Boolean).join('\n\n');
}

export function mergeDetail(standing: WorktreeState, closing: Card[]): string {
  const { commits, uncommitted } = standing;
  const lines = [
    uncommitted.length > 0 && `Committed first: ${listed(uncommitted, maxNamed)}`,
    commits.length > 0 && `Commits: ${commitList(commits)}`,
    `After the merge: ${removalLines(standing, closing).join('\n')}`,
  ];
  return lines.filter(Boolean).join('\n\n');
}

function commitList(subjects: string[]): string {
  const names = subjects.map((subject) => quoted(subject, 60));
  return listed(names, maxNamed);
}

/** Says what is removed together with the worktree. */
function removalLines({ tree, ignored }: WorktreeState, closing: Card[]): string[] {
  const fate = tree.isNewBranch ? 'is deleted' : 'stays';
  const branch = tree.branch ? `The branch ${plainLine(tree.branch)} ${fate}.` : '';
  const labels = closing.map(({ label }) => quoted(label));
  const lines = [
    `The folder ${plainLine(tree.path)} is removed. ${branch}`,
    ignored.length > 0 && `Files that git ignores or skips go with it: ${listed(ignored, maxNamed)}`,
    labels.length > 0 && `Terminals that are closed: ${listed(labels, maxNamed)}`,
  ];
  return lines.flatMap((line) => line || []);
}
