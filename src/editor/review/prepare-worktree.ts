import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import { commonFolderOf } from '../../git/layout';
import type { Worktree } from '../../git/worktrees';
import { type MadeWorktree, makeWorktree, StillSettingUp } from '../../review/worktrees/making';
import { legible } from '../../tools/confirm/legible';
import type { WorktreeRequest } from '../../tools/window/agent-starter';
import type { SetUpEnding } from '../../tools/window/set-up-command';
import { warn } from '../notices';
import { setting } from '../settings/reader';
import type { ReviewParts } from './parts';

const allowedKey = 'allowedSetUps.v1';
const maxSetUpChars = 2_000;
/** How long the set-up command is waited for. An agent's wait is short, since some agents give a tool only a minute. */
const setUpMs = { user: 30 * 60_000, agent: 45_000 };

/** Makes a worktree for the user or for start_agent, and runs the project's set-up command in it. */
export async function prepareWorktree(parts: ReviewParts, wish: WorktreeRequest): Promise<MadeWorktree> {
  const { git, setUpTerminals, worktreesView } = parts;
  const { signal, isUsers } = wish;
  const until = Date.now() + (isUsers ? setUpMs.user : setUpMs.agent);
  const command = await setUpCommandFor(parts, await git.topOf(wish.cwd));
  let path = '';
  const setUp = async (tree: Worktree): Promise<void> => {
    path = tree.path;
    const onCreate = (terminal: { dispose(): void }): unknown => setUpTerminals.set(path, terminal);
    const job = { command, cwd: path, name: `Set up ${tree.branch}`, isUsers, signal, until, onCreate };
    try {
      await judgeSetUp(await parts.runSetUp(job), isUsers, path);
    } catch (error) {
      if (!(error instanceof StillSettingUp)) setUpTerminals.get(path)?.dispose();
      throw error;
    }
  };
  const release = worktreesView.hold();
  const made = await makeWorktree(parts, { ...wish, setUp: command ? setUp : undefined }).finally(release);
  return {
    ...made,
    async takeBack() {
      setUpTerminals.get(path)?.dispose();
      await made.takeBack().finally(() => worktreesView.refresh());
    },
  };
}

/** Throws if the way in which the set-up command ended means that no agent should start. */
async function judgeSetUp(ending: SetUpEnding, isUsers: boolean, path: string): Promise<void> {
  const subject = 'The command of termspan.worktreeSetup';
  if (ending.is === 'done') return;
  if (ending.is === 'running') {
    const next = isUsers
      ? 'Start the agent there once it has ended.'
      : `Wait for it with wait_for_terminal on ${ending.terminal}. Then call start_agent with that cwd and no worktree.`;
    throw new StillSettingUp(`${subject} is still running in ${path}, so no agent has started yet. ${next}`);
  }
  const text = `${subject} ${ending.why}.`;
  if (!isUsers) throw new Error(`${text} It printed:\n${ending.output}`);
  const anyway = 'Start the Agent Anyway';
  if ((await vscode.window.showWarningMessage(text, anyway, 'Give Up')) !== anyway)
    throw new Error('No agent was started.');
}

/**
 * Returns the set-up command to run. A workspace's command comes with the repository, and an agent can write it, so
 * the user must allow each new one first.
 */
async function setUpCommandFor({ dialogs, globalMemory }: ReviewParts, top: string): Promise<string> {
  const { user, workspace } = setting('termspan.worktreeSetup');
  if (workspace === undefined || workspace === '' || workspace === user) return workspace ?? user;
  if (workspace.length > maxSetUpChars)
    throw new Error(
      `This workspace's termspan.worktreeSetup is longer than ${maxSetUpChars} characters. Put it in a script.`,
    );
  const repository = await commonFolderOf(top);
  const hash = createHash('sha256').update(workspace).digest('hex');
  const allowed = globalMemory.get<Record<string, string>>(allowedKey) ?? {};
  if (allowed[repository] === hash) return workspace;
  const skip = 'Go On Without It';
  const pressed = await dialogs.choose(
    "Run this workspace's termspan.worktreeSetup in each new worktree?",
    legible(workspace),
    [skip, 'Not Now'],
    ['Allow'],
  );
  if (pressed === 'Allow') await globalMemory.update(allowedKey, { ...allowed, [repository]: hash });
  else if (pressed === skip) warn("The workspace's set-up command was not run.");
  else
    throw new Error(
      "No worktree was made, since the user has not allowed the workspace's termspan.worktreeSetup.",
    );
  return pressed === 'Allow' ? workspace : user;
}
