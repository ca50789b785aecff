import * as vscode from 'vscode';
import type { Question, Reply, Request } from '../../agents/request';
import { withoutLinks } from '../../base/editor-text';
import { messageOf } from '../../base/errors';
import { can, type Card, inOrderOfNeed } from '../../roster/card';
import type { Inbox } from '../../roster/inbox';
import { legible, quoted } from '../../tools/confirm/legible';
import { pageFor, wishOf } from '../../tools/confirm/request-text';
import type { Dialogs } from '../dialogs';
import { flashStatus, warn } from '../notices';
import { answerTo, askForText, pick } from './answer-pickers';
import { otherWindowOf } from './cards';
import { RequestPages } from './request-pages';
import { offerCopy, type Sender } from './sender';
import type { Navigation } from './navigation';

interface Parts {
  inbox: Inbox;
  navigation: Navigation;
  dialogs: Dialogs;
  sender: Sender;
}

const buttons = { show: 'Show', allow: 'Allow', deny: 'Deny', explain: 'Deny with Reason…' };

/** Shows an agent's request in full, and passes the user's answer to the window that holds the request. */
export class Answerer implements vscode.Disposable {
  private readonly pages: RequestPages;

  constructor(private readonly parts: Parts) {
    this.pages = new RequestPages(parts.inbox);
  }

  /** Opens an agent's request. Without a key, it opens the one that the user is reading, or else the oldest. */
  async open(key = this.pages.inFront()): Promise<void> {
    const { inbox, navigation } = this.parts;
    const card = key === undefined ? inOrderOfNeed(inbox.cards()).find(can.answer) : inbox.card(key);
    if (!card?.request)
      return flashStatus(key === undefined ? 'No agent has a request for you.' : 'That request has ended.');
    const { id } = card.request;
    const { is, request, text } = await inbox.act(card, { type: 'read', id });
    if (is === 'late') return flashStatus('That request has ended.');
    const reply =
      request && id
        ? await this.replyTo(card, id, request)
        : await this.showOnly(card, text ?? card.request.text);
    if (reply === 'show') await navigation.goTo(card);
    else if (reply && id) await this.give(card, id, reply);
  }

  async give(card: Card, id: string, reply: Reply): Promise<void> {
    const { inbox, sender } = this.parts;
    const who = quoted(card.label);
    const result = await inbox.act(card, { type: 'answer', id, reply }).catch(messageOf);
    const words = wordsOf(reply);
    if (typeof result === 'string' || result.is === 'late') {
      const problem =
        typeof result === 'string'
          ? result
          : `Nothing was done: that request of ${who} has been answered or has ended.`;
      return words ? offerCopy(problem, words) : warn(problem);
    }
    if (result.is !== 'kept' || reply.is !== 'answers') return flashStatus(`Your answer went to ${who}.`);
    const text = `${who} is not waiting just now. It gets your answer if it asks for it again.`;
    const offer = can.reply(card) ? ['Send It as a Message'] : [];
    if (await vscode.window.showInformationMessage(withoutLinks(text), ...offer))
      await sender.reply(card, `My answer to your question is: ${words}`);
  }

  dispose(): void {
    this.pages.dispose();
  }

  private async replyTo(card: Card, id: string, request: Request): Promise<Reply | 'show' | undefined> {
    const heading = `${this.nameOf(card)} ${wishOf(request)}`;
    const page = await pageFor(request, `${heading}:`);
    if (page) await this.pages.open(card.key, id, page);
    if (request.kind === 'questions') return answersTo(`${quoted(card.label)} asks:`, request.questions);
    const pressed =
      request.kind === 'call' && !page
        ? await this.parts.dialogs.choose(
            `${heading}.`,
            legible(request.text),
            [buttons.show, buttons.explain],
            [buttons.allow, buttons.deny],
          )
        : await pickButton(heading, page?.caution);
    if (pressed === buttons.explain) {
      const reason = await askForText('Deny', 'Tell the agent why, or what to do instead.', false);
      return reason === undefined ? undefined : { is: 'deny', reason: reason || undefined };
    }
    if (pressed === buttons.show) return 'show';
    if (pressed === buttons.deny) return { is: 'deny' };
    return pressed === buttons.allow ? { is: 'allow' } : undefined;
  }

  /**
   * For a request that has no channel for an answer. Termspan presses no keys on the user's behalf, so the user
   * must answer in the agent's terminal.
   */
  private async showOnly(card: Card, text: string): Promise<'show' | undefined> {
    const message = `${this.nameOf(card)} needs you in its terminal. This much of its request is known here.`;
    return (await this.parts.dialogs.choose(message, legible(text), [buttons.show], [])) ? 'show' : undefined;
  }

  private nameOf({ key, label, cwd }: Card): string {
    const window = otherWindowOf(this.parts.inbox, key);
    const where = [cwd && `in ${quoted(cwd, 200)}`, window && `in the window ${quoted(window.name)}`].filter(
      Boolean,
    );
    return where.length > 0 ? `${quoted(label)} (${where.join(', ')})` : quoted(label);
  }
}

/** What the user has chosen or typed, as text. */
function wordsOf(reply: Reply): string | undefined {
  if (reply.is === 'answers') return reply.answers.join('\n');
  return reply.is === 'deny' ? reply.reason : undefined;
}

async function pickButton(
  title: string,
  caution = 'The whole request is open in the editor.',
): Promise<string | undefined> {
  const items = [
    {
      label: 'Read It First',
      description: 'Answer Agent brings this back',
      value: undefined,
      isHarmless: true,
    },
    ...[buttons.allow, buttons.deny].map((label) => ({ label, value: label })),
    ...[buttons.explain, buttons.show].map((label) => ({ label, value: label, isHarmless: true })),
  ];
  return (await pick<string | undefined>(title, caution, items))?.[0];
}

async function answersTo(title: string, questions: Question[]): Promise<Reply | undefined> {
  const answers: string[][] = [];
  for (const [at, question] of questions.entries()) {
    const answer = await answerTo(
      questions.length > 1 ? `${title} (${at + 1} of ${questions.length})` : title,
      question,
    );
    if (!answer) return undefined;
    if (answer === 'decline') return { is: 'deny' };
    answers.push(answer);
  }
  return { is: 'answers', answers };
}
