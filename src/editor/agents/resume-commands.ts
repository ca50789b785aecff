import type { Adapter } from '../../agents/adapter';
import type { Account } from '../../agents/subject';
import type { Log } from '../../base/log';
import type { Card } from '../../roster/card';
import type { Conversation, Conversations } from '../../roster/conversations';
import type { Inbox } from '../../roster/inbox';
import { findProgram } from '../../system/programs';
import type { AgentStarter, Launch } from '../../tools/window/agent-starter';
import { resumeLaunch, resumerOf } from '../../tools/window/relaunch';
import { workspaceFolders } from '../inspection';
import { complain } from '../notices';
import { pickConversation } from './conversation-picker';
import { isRow } from './entries';
import { openChosen } from './launch-commands';
import type { Restorer } from './restorer';
import type { Navigation } from './navigation';

interface Parts {
  starter: AgentStarter;
  conversations: Conversations;
  inbox: Inbox;
  navigation: Navigation;
  restorer: Restorer;
  log: Log;
  account(): Account;
}

/**
 * The commands Resume and Fork. Each accepts an agent's id, which a key binding may pass. Resume also accepts a
 * row.
 */
export function resumeCommands(parts: Parts): Record<string, (from?: unknown) => Promise<void>> {
  return {
    resumeAgent: (from) =>
      (isRow(from) ? resumeRow(parts, from.key) : fromList(parts, 'resume', from)).catch(complain),
    forkAgent: (from) => fromList(parts, 'fork', from).catch(complain),
  };
}

function liveCard(inbox: Inbox, { kind, id }: Pick<Conversation, 'kind' | 'id'>): Card | undefined {
  return inbox
    .cards()
    .find((card) => card.conversation === id && card.kind === kind && card.phase !== 'exited');
}

/** If the conversation is open already, this goes to its agent instead, since two agents would overwrite each other. */
async function resume(
  { inbox, navigation, restorer, starter }: Parts,
  conversation: Pick<Conversation, 'kind' | 'id'>,
  launch: Launch,
): Promise<void> {
  const live = liveCard(inbox, conversation);
  if (live) return navigation.goTo(live);
  await restorer.makeWayFor(conversation);
  await openChosen(starter, launch);
}

async function resumeRow(parts: Parts, key: string): Promise<void> {
  const { inbox, conversations, starter } = parts;
  const card = inbox.card(key);
  if (!card?.kind || !card.conversation) return;
  const { kind, conversation: id, title, cwd } = card;
  const conversation = (await conversations.find(kind, id)) ?? { kind, id, title, cwd };
  const agent = starter.installed(resumerOf(conversation, starter.agents()));
  await resume(parts, conversation, resumeLaunch(agent, conversation, 'resume'));
  await inbox.act(card, { type: 'dismiss' }).catch(() => undefined);
}

async function fromList(parts: Parts, how: 'resume' | 'fork', id: unknown): Promise<void> {
  const { starter, conversations, inbox, log } = parts;
  const all = starter.agents();
  const agents = typeof id === 'string' ? [starter.installed(id)] : all;
  const browsing = (agent: Adapter): { label: string; value: () => Promise<void> }[] => {
    const args = agent.launch.args.browse;
    if (how === 'fork' || !args || !findProgram(agent.program)) return [];
    return [{ label: `Browse in ${agent.title}…`, value: () => openChosen(starter, { agent, args }) }];
  };
  const others = agents.flatMap(browsing);
  if (typeof id === 'string' && !agents[0]?.launch.args[how] && others[0]) return others[0].value();
  const stored = await conversations.list().catch((error: unknown) => {
    complain(error);
    return [];
  });
  const open = await pickConversation({
    title: how === 'resume' ? 'Resume a Conversation' : 'Fork a Conversation',
    search: { account: parts.account(), agents: all, stored, folders: workspaceFolders(), log },
    others,
    choiceFor(conversation) {
      const resumer = resumerOf(conversation, all);
      const agent = agents.find(({ id, launch }) => id === resumer && launch.args[how]);
      if (!agent) return undefined;
      const launch = (): Launch => resumeLaunch(agent, conversation, how);
      return {
        agent: agent.title,
        isLive: liveCard(inbox, conversation) !== undefined,
        value: () =>
          how === 'resume' ? resume(parts, conversation, launch()) : openChosen(starter, launch()),
      };
    },
  });
  await open?.();
}
