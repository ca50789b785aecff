import * as vscode from 'vscode';
import type { RowAction } from '../../roster/actions';
import { can, type Card } from '../../roster/card';
import type { Inbox } from '../../roster/inbox';
import { looks } from '../../roster/summary';
import { quoted } from '../../tools/confirm/legible';
import type { Dialogs } from '../dialogs';
import { complain, flashStatus, inform } from '../notices';
import { chooseAgent } from './choose-agent';
import { type Entry, isRow } from './entries';
import type { Sender } from './sender';
import type { Navigation } from './navigation';

interface Parts {
  inbox: Inbox;
  navigation: Navigation;
  sender: Sender;
  dialogs: Dialogs;
}

/**
 * The commands that act on an agent's row, whichever window owns the agent. From the Command Palette they get no
 * row, so they choose among the agents that the command applies to.
 */
export function rowCommands({
  inbox,
  navigation,
  sender,
  dialogs,
}: Parts): Record<string, (entry?: Entry) => Promise<void>> {
  const onRow =
    (title: string, fits: (card: Card) => unknown, act: (card: Card, entry?: Entry) => unknown) =>
    async (entry?: Entry) => {
      const none =
        inbox.cards().length > 0 ? `${title}: no agent is in a state for that.` : 'No agent is running.';
      const card = isRow(entry)
        ? inbox.card(entry.key)
        : await chooseAgent(inbox, inbox.cards().filter(fits), title, none);
      try {
        if (card) await act(card, entry);
      } catch (error) {
        complain(error);
      }
    };
  /** The Agents view may be closed, so the status bar confirms what was done. */
  const doing =
    (action: RowAction, done: string) =>
    async (card: Card): Promise<void> => {
      await inbox.act(card, action);
      flashStatus(`${done} ${quoted(card.label)}`);
    };
  const any = (): boolean => true;
  return {
    goToAgent: onRow('Go to Agent', any, async (card, entry) => {
      if (!isRow(entry) || entry.line?.is !== 'showing') return navigation.goTo(card);
      const name = inbox.windowOf(card.key)?.name;
      const { is } = await inbox.act(card, { type: 'open', path: entry.line.text });
      if (is === 'unraised') inform(`It has been opened in the window "${name}".`);
    }),
    replyToAgent: onRow('Reply to Agent', can.reply, (card) => sender.reply(card)),
    sendHeldMessage: onRow(
      'Send Queued Message Now',
      ({ isHolding }) => isHolding,
      doing({ type: 'release' }, 'Released the message for'),
    ),
    cancelMessages: onRow(
      'Cancel Queued Messages',
      ({ queued }) => queued.length,
      doing({ type: 'unqueue' }, 'Cancelled the messages for'),
    ),
    interruptAgent: onRow('Interrupt Agent', can.interrupt, doing({ type: 'interrupt' }, 'Pressed Esc in')),
    renameAgent: onRow('Rename Agent', any, async (card) => {
      const prompt = 'A name that the agent cannot change. Leave it empty to let the agent name itself.';
      const title = await vscode.window.showInputBox({ value: card.title, prompt });
      if (title !== undefined) await inbox.act(card, { type: 'rename', title });
    }),
    muteAgent: onRow('Mute Agent', ({ muted }) => !muted, doing({ type: 'mute', muted: true }, 'Muted')),
    unmuteAgent: onRow(
      'Unmute Agent',
      ({ muted }) => muted,
      doing({ type: 'mute', muted: false }, 'Unmuted'),
    ),
    dismissAgent: onRow('Dismiss Agent', any, doing({ type: 'dismiss' }, 'Dismissed')),
    closeAgent: onRow('Close Agent', can.close, async (card) => {
      const place = card.pane ? `the tmux pane ${card.pane.id}` : 'the terminal';
      const message = `Close ${place} of ${quoted(card.label)}?`;
      const detail = `Its state is: ${looks[card.phase].words}. This ends what runs there, and loses its output.`;
      if ((await dialogs.choose(message, detail, ['Keep', 'Not Now'], ['Close'])) === 'Close')
        await inbox.act(card, { type: 'close' });
    }),
    showStateChanges: onRow('Show State Changes', any, (card) => showChanges(inbox, card)),
  };
}

async function showChanges(inbox: Inbox, card: Card): Promise<void> {
  const { changes = [] } = await inbox.act(card, { type: 'explain' });
  const items = changes.toReversed().map(({ at, to, why }) => ({
    label: to,
    description: new Date(at).toLocaleTimeString(),
    detail: why,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: `State Changes of ${card.label}`,
    placeHolder:
      items.length > 0
        ? "The newest is first. Enter opens this window's log."
        : 'No source has told its state yet.',
  });
  if (picked) await vscode.commands.executeCommand('termspan.showLog');
}
