import * as vscode from 'vscode';
import type { Account } from '../../agents/subject';
import type { Log } from '../../base/log';
import type { Git } from '../../git/git';
import type { Action, ActionResult } from '../../roster/actions';
import { type Alert, Alerts } from '../../roster/alerts';
import type { Conversations } from '../../roster/conversations';
import { Inbox, type OtherWindows } from '../../roster/inbox';
import { OpenAgents } from '../../roster/open-agents';
import type { AgentRecord } from '../../roster/record';
import { Requests } from '../../roster/requests';
import { Strays } from '../../roster/strays';
import { ToastQueue } from '../../roster/toast-queue';
import { quoted } from '../../tools/confirm/legible';
import type { AgentStarter } from '../../tools/window/agent-starter';
import { Replies, type ReplyParts } from '../../tools/window/replies';
import { placeOf } from '../../tools/window/tabs';
import type { Dialogs } from '../dialogs';
import { windowName, workspaceFolders } from '../inspection';
import { complain } from '../notices';
import type { ReviewGateway } from '../review/gateway';
import type { Stage } from '../showing/stage';
import type { Status } from '../status';
import type { CommandHandlers, Own } from '../wiring';
import { Answerer } from './answerer';
import { Attention } from './attention';
import { audienceOf } from './audience';
import { isRow } from './entries';
import { gather, offerAsQuickFix } from './gathering';
import { perform } from './performer';
import { Restorer } from './restorer';
import { resumeCommands } from './resume-commands';
import { rowCommands } from './row-commands';
import { offerCopy, Sender } from './sender';
import { toastHost } from './toasts';
import { AgentsView } from './view';
import { Navigation } from './navigation';

export interface InboxNeeds extends Omit<ReplyParts, 'hadKeyboardSince' | 'holdsBack' | 'undelivered'> {
  own: Own;
  others: OtherWindows;
  conversations: Conversations;
  starter: AgentStarter;
  dialogs: Dialogs;
  stage: Stage;
  review: ReviewGateway;
  status: Status;
  git: Git;
  log: Log;
  /** The folder of Termspan's own files. */
  root: string;
  account(): Account;
  notStored: (error: unknown) => void;
}

export interface InboxParts {
  inbox: Inbox;
  requests: Requests;
  alerts: Alerts;
  attention: Attention;
  openAgents: OpenAgents;
  sender: Sender;
  /** Carries out what the user has done in another window. */
  performForPeer: (action: Action) => Promise<ActionResult>;
  /**
   * Does the work that can wait until after activation, above all finding the agents that the editor's last run has
   * left. It never rejects.
   */
  afterActivation: () => Promise<void>;
  commands: CommandHandlers;
}

/** The agents of a window that has just closed can take a few seconds to end, so they are looked for a second time. */
const secondLookMs = 5_000;

const heldBack =
  'Your queued message waits for your word: anything that you have typed in its tab would go along.';

/** Builds the Agents view, and all that the user does from it. */
export function buildInbox(needs: InboxNeeds): InboxParts {
  const { own, roster, terminals, others, dialogs, panes } = needs;
  const { clock, processes } = terminals;
  const workspace = (): string => vscode.workspace.workspaceFile?.toString() ?? workspaceFolders().join('\n');
  const toast = (alert: Alert): void => toasts.post(alert);
  let focusedAt = vscode.window.state.focused ? clock.now() : 0;
  let wasFocused = vscode.window.state.focused;

  const requests = own(new Requests(roster, clock));
  const inbox: Inbox = own(
    new Inbox({
      roster,
      requests,
      others,
      self() {
        const { focused, active } = vscode.window.state;
        return { pid: process.pid, name: windowName(), isFocused: focused, isActive: active, focusedAt };
      },
      placeOf: (record) => placeOf(record, terminals),
      changesOf: (key) => needs.review.changesOf(key),
      perform: (action) => perform(performing, action, false),
    }),
  );
  const attention = own(new Attention(terminals, roster, panes));
  const navigation = new Navigation({ terminals, roster, inbox, attention, panes });
  const replies = own(
    new Replies({
      ...needs,
      undelivered,
      hadKeyboardSince: (at) => attention.hadKeyboardSince(at),
      holdsBack(record) {
        void alerts.called(record, {
          key: record.key,
          heading: record.title ?? record.name,
          message: heldBack,
          level: 'warning',
        });
      },
    }),
  );
  const performing = { ...needs, requests, replies, navigation, toast };
  const sender = new Sender(inbox, dialogs);
  const answerer = own(new Answerer({ inbox, navigation, dialogs, sender }));
  const toasts = own(new ToastQueue(toastHost({ inbox, navigation, answerer }), clock));
  const alerts = own(new Alerts(roster, audienceOf({ ...needs, inbox, attention, toast }), clock));
  const openAgents = own(new OpenAgents({ ...needs, processes, clock, workspace, failed: needs.notStored }));
  const restorer = own(new Restorer({ ...needs, processes, openAgents, workspace }));
  const strays = own(new Strays(roster, others, clock));
  own(new AgentsView({ ...needs, inbox, restorer }));
  own(terminals.onDidRemove(inbox.refresh));
  // An agent that the user has resumed by hand no longer needs to be restored.
  own(
    roster.onDidPrompt(() => {
      if (restorer.count > 0) void restorer.recount();
    }),
  );
  own(
    vscode.window.onDidChangeWindowState(({ focused, active }) => {
      const isInUse = focused && active;
      const hasJustLeft = !focused && wasFocused;
      if (isInUse || hasJustLeft) focusedAt = clock.now();
      wasFocused = focused;
      inbox.refresh();
    }),
  );

  const findLeftovers = async (): Promise<unknown> => Promise.all([strays.adopt(), restorer.offer()]);
  return {
    inbox,
    requests,
    alerts,
    attention,
    openAgents,
    sender,
    performForPeer: (action) => perform(performing, action, true),
    async afterActivation() {
      own(offerAsQuickFix(() => sender.receivers().length > 0));
      own(
        clock.after(secondLookMs, () => {
          void findLeftovers();
        }),
      );
      await findLeftovers();
    },
    commands: {
      ...rowCommands({ inbox, navigation, sender, dialogs }),
      ...resumeCommands({ ...needs, inbox, navigation, restorer }),
      answerAgent: (entry?: unknown) => answerer.open(isRow(entry) ? entry.key : undefined).catch(complain),
      sendToAgent: (from?: unknown, more?: unknown) =>
        gather(needs, from, more)
          .then((attachments) => sender.send(attachments))
          .catch(complain),
      sendTerminalToAgent: (terminal?: unknown) => {
        const from = vscode.window.terminals.find((one) => one === terminal) ?? 'terminal';
        return vscode.commands.executeCommand('termspan.sendToAgent', from);
      },
      restoreAgents: (which?: unknown) => restorer.restore(which).catch(complain),
      goToNextWaiting: (from?: unknown) => navigation.goToNext(from).catch(complain),
      goBack: () => navigation.goBack().catch(complain),
    },
  };
}

function undelivered({ title, name }: AgentRecord, { text }: { text: string }, why: string): void {
  void offerCopy(`Your message for ${quoted(title ?? name)} was not delivered: ${why}`, text);
}
