import * as vscode from 'vscode';
import { withoutLinks } from '../../base/editor-text';
import { branchesOf, checkoutsOf } from '../../git/worktrees';
import { branchNameFor } from '../../review/worktrees/branch-name';
import { findProgram } from '../../system/programs';
import { pickFolder } from '../agents/launch-commands';
import { inform, pickerText } from '../notices';
import type { ReviewParts } from './parts';

export function assertTrusted(): void {
  if (!vscode.workspace.isTrusted)
    throw new Error(
      "Worktrees need a trusted workspace, since git runs the repository's hooks. Trust this folder first.",
    );
}

/** The command New Agent in Worktree. A key binding may pass the agent's id. */
export async function newAgentInWorktree(parts: ReviewParts, id: unknown): Promise<void> {
  const { git, starter } = parts;
  const title = 'New Agent in Worktree';
  assertTrusted();
  const cwd = await pickFolder();
  if (cwd === false) return;
  if (!cwd) throw new Error('A worktree needs a git repository. Open a folder of one first.');
  const top = await git.topOf(cwd);
  const agents =
    typeof id === 'string'
      ? [starter.installed(id)]
      : starter.agents().filter(({ program }) => findProgram(program));
  if (agents.length === 0)
    throw new Error('No agent is installed. Install one, or give its path in termspan.agents.');
  const items = agents.map((agent) => ({ label: agent.title, agent }));
  const { agent } =
    (items.length > 1
      ? await vscode.window.showQuickPick(items, { title, placeHolder: 'Which agent?' })
      : items[0]) ?? {};
  if (!agent) return;
  const prompt = `What should ${agent.title} do? Leave this empty to start it with no prompt.`;
  const task = (await vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true }))?.trim();
  if (task === undefined) return;
  const [branches, checkouts] = await Promise.all([branchesOf(git, top), checkoutsOf(git, top)]);
  const free = branches.filter((name) => !checkouts.some(({ branch }) => branch === name));
  const base = checkouts.find(({ path }) => path === top)?.branch ?? 'HEAD';
  const branch = await pickBranch(title, branchNameFor(task, branches), { all: branches, free, base });
  if (!branch) return;
  const location = vscode.ProgressLocation.Notification;
  await vscode.window.withProgress(
    { location, title: withoutLinks(`Making the worktree ${branch}`), cancellable: true },
    async (_, token) => {
      const cancelled = new AbortController();
      token.onCancellationRequested(() => cancelled.abort());
      await starter
        .openInWorktree(agent, { cwd, branch, task, signal: cancelled.signal, isUsers: true })
        .then(
          (notes) => notes.forEach((note) => inform(note)),
          (error: unknown) => {
            if (!cancelled.signal.aborted) throw error;
          },
        );
    },
  );
}

function pickBranch(
  title: string,
  suggested: string,
  { all, free, base }: { all: string[]; free: string[]; base: string },
): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { branch: string }>();
  const fill = (): void => {
    const branch = picker.value.trim().replace(/\s+/g, '-') || suggested;
    const fresh = {
      branch,
      label: `$(add) ${pickerText(branch)}`,
      description: pickerText(`new branch from ${base}`),
      alwaysShow: true,
    };
    picker.items = [
      ...(all.includes(branch) ? [] : [fresh]),
      ...free.map((name) => ({ branch: name, label: `$(git-branch) ${pickerText(name)}` })),
    ];
  };
  Object.assign(picker, {
    title,
    placeholder: 'Name a new branch, or choose one that is not checked out',
    ignoreFocusOut: true,
  });
  fill();
  return new Promise<string | undefined>((resolve) => {
    picker.onDidChangeValue(fill);
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.branch ?? picker.value.trim()));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}
