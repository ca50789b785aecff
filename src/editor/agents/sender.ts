import { basename } from 'node:path';
import * as vscode from 'vscode';
import { withoutLinks } from '../../base/editor-text';
import { messageOf } from '../../base/errors';
import { plainLine, shorten } from '../../base/text';
import { can, type Card } from '../../roster/card';
import type { Inbox } from '../../roster/inbox';
import { quoted } from '../../tools/confirm/legible';
import { type Attachment, compose, summaryOf } from '../../tools/window/attachments';
import type { Dialogs } from '../dialogs';
import { flashStatus } from '../notices';
import { chooseAgent } from './choose-agent';

/** Termspan cannot see an agent's input, so the user is told before they send. */
const draftWarning = 'Anything that you have typed in its tab and not yet sent goes along.';

/** Sends the user's messages to agents, for the commands Reply and Send to Agent. */
export class Sender {
  private readonly sentAt = new Map<string, number>();

  constructor(
    private readonly inbox: Inbox,
    private readonly dialogs: Dialogs,
  ) {}

  async reply(card: Card, value?: string): Promise<void> {
    const text = await vscode.window.showInputBox({
      title: `Reply to ${quoted(card.label)}`,
      prompt: draftWarning,
      value,
      ignoreFocusOut: true,
    });
    if (text?.trim()) await this.deliver(card, text);
  }

  async send(attachments: Attachment[]): Promise<void> {
    const what = shorten(plainLine(summaryOf(attachments, basename)), 80);
    const none = 'No agent is running that could take it. Start one with "Termspan: New Agent".';
    const card = await chooseAgent(this.inbox, this.receivers(), `Send ${what}`, none);
    if (!card) return;
    const line = await vscode.window.showInputBox({
      title: `Send ${what} to ${quoted(card.label)}`,
      placeHolder: 'What should it do?',
      prompt: draftWarning,
      ignoreFocusOut: true,
    });
    if (line !== undefined && (line.trim() || attachments.length > 0))
      await this.deliver(card, compose(line, attachments, card.cwd));
  }

  /**
   * The agents that can take a message, the most recently used first. An agent of another window counts as used
   * only if this window has sent it a message.
   */
  receivers(): Card[] {
    const own = this.inbox.own().cards;
    const usedAt = (card: Card): number =>
      Math.max(this.sentAt.get(card.key) ?? 0, own.includes(card) ? (card.promptedAt ?? 1) : 0);
    return this.inbox
      .cards()
      .filter(can.reply)
      .sort((a, b) => usedAt(b) - usedAt(a));
  }

  /** Returns true if the message has been typed or queued. */
  async deliver(card: Card, text: string, isAgreed = false): Promise<boolean> {
    const who = quoted(card.label);
    const result = await this.inbox.act(card, { type: 'send', text, isAgreed }).catch((error: unknown) => {
      void offerCopy(messageOf(error), text);
    });
    if (!result) return false;
    this.sentAt.set(card.key, Date.now());
    if (result.is !== 'doubt') {
      flashStatus(result.is === 'queued' ? `${who} gets it at its next input prompt.` : `Sent to ${who}.`);
      return true;
    }
    const pressed = await this.dialogs.choose(
      `Type this for ${who} all the same?`,
      result.text ?? '',
      ['Keep It Back', 'Not Now'],
      ['Send'],
    );
    if (pressed === 'Send') return this.deliver(card, text, true);
    void offerCopy(`Nothing was sent to ${who}.`, text);
    return false;
  }
}

/** Reports a message that could not be sent, and offers to copy its text so that the user does not lose it. */
export async function offerCopy(problem: string, text: string): Promise<void> {
  if (await vscode.window.showWarningMessage(withoutLinks(problem), 'Copy My Text'))
    await vscode.env.clipboard.writeText(text);
}
