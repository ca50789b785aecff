import type * as vscode from 'vscode';
import type { Clock } from '../../base/clock';
import type { Log } from '../../base/log';
import type { Git } from '../../git/git';
import type { Comments } from '../../review/comments';
import type { Follower } from '../../review/follower';
import type { Turns } from '../../review/turns';
import type { WorktreeRecords } from '../../review/worktrees/records';
import type { Inbox } from '../../roster/inbox';
import type { Roster } from '../../roster/roster';
import type { ProcessTable } from '../../system/processes/table';
import type { AgentStarter } from '../../tools/window/agent-starter';
import type { runSetUp, SetUpJob } from '../../tools/window/set-up-command';
import type { Sender } from '../agents/sender';
import type { Dialogs } from '../dialogs';
import type { Disclosure } from '../showing/disclosure';
import type { Own } from '../wiring';
import type { ChangesView } from './changes-view';
import type { Threads } from './threads';
import type { WorktreesView } from './worktrees-view';

/** What review needs of the window. */
export interface ReviewNeeds {
  own: Own;
  /** The folder of Termspan's own files. */
  root: string;
  git: Git;
  log: Log;
  clock: Clock;
  processes: ProcessTable;
  roster: Roster;
  inbox: Inbox;
  sender: Sender;
  dialogs: Dialogs;
  disclosure: Disclosure;
  starter: AgentStarter;
  runSetUp: (job: SetUpJob) => ReturnType<typeof runSetUp>;
  memory: vscode.Memento;
  globalMemory: vscode.Memento;
}

export interface ReviewParts extends ReviewNeeds {
  turns: Turns;
  comments: Comments;
  follower: Follower;
  records: WorktreeRecords;
  view: ChangesView;
  threads: Threads;
  worktreesView: WorktreesView;
  /** The terminals that run set-up commands, by the path of their worktree. */
  setUpTerminals: Map<string, { dispose(): void }>;
}
