import * as vscode from 'vscode';
import { lineFor, type Reply } from '../../agents/request';
import { withoutLinks } from '../../base/editor-text';
import { counted } from '../../base/prose';
import { plainLine } from '../../base/text';
import { type Alert, isStale, type Level } from '../../roster/alerts';
import type { Card } from '../../roster/card';
import type { Inbox } from '../../roster/inbox';
import type { ToastHost } from '../../roster/toast-queue';
import { notifyDesktop } from '../../system/desktop';
import { readingMs } from '../../tools/confirm/queue';
import { isWholeInToast } from '../../tools/confirm/request-text';
import { complain, flashStatus } from '../notices';
import { setting } from '../settings/reader';
import type { Answerer } from './answerer';
import { otherWindowOf } from './cards';
import type { Navigation } from './navigation';

interface Parts {
  inbox: Inbox;
  navigation: Navigation;
  answerer: Answerer;
}

interface Toast {
  heading: string;
  message: string;
  level: Level;
  buttons: [label: string, press: () => unknown][];
}

const maxOptionButtons = 3;
const maxButtonChars = 16;
const eventWords = { needs_you: 'Waiting for you', failed: 'Failed', done: 'Done', message: 'Calling' };

/** Turns alerts into notifications, with their text and their buttons. */
export function toastHost(parts: Parts): ToastHost {
  return {
    isStale: (alert) => isStale(alert, parts.inbox.card(alert.key)),
    present(alerts, earlier) {
      const toast = alerts.length > 1 ? forSeveral(parts, alerts) : forOne(parts, alerts[0]);
      show({ ...toast, message: `${toast.message}${earlier ? ` (and ${earlier} earlier)` : ''}` }).catch(
        complain,
      );
    },
  };
}

function forOne(parts: Parts, alert: Alert): Toast {
  const { inbox, navigation, answerer } = parts;
  const card = inbox.card(alert.leadsTo);
  const window = otherWindowOf(inbox, alert.key);
  const heading = window ? `${alert.heading} (in ${window.name})` : alert.heading;
  const goThere = (): unknown => {
    const now = inbox.card(alert.leadsTo);
    return now ? navigation.goTo(now) : flashStatus('That agent is no longer listed.');
  };
  const buttons: Toast['buttons'] = card && card.place !== 'outside' ? [['Show', goThere]] : [];
  if (card?.isHolding) buttons.push(['Send Queued Message', () => inbox.act(card, { type: 'release' })]);
  if (alert.event !== 'needs_you' || !card?.request?.id) return { ...alert, heading, buttons };
  const { id } = card.request;
  // The card may still show an earlier question of the same agent, which this alert's buttons must not answer.
  const isCardsRequest = (alert.request ?? id) === id;
  const direct = isCardsRequest ? directAnswers(card) : undefined;
  const shownAt = Date.now();
  // A toast can appear under a click that was meant for something else, so an early click only opens the request.
  const answer = (reply: Reply): unknown =>
    Date.now() - shownAt < readingMs ? answerer.open(card.key) : answerer.give(card, id, reply);
  const answers: Toast['buttons'] = direct
    ? direct.replies.map(([label, reply]) => [label, () => answer(reply)])
    : [['Answer…', () => answerer.open(card.key)]];
  // The row names a file from the agent's folder, where the alert has only the tool call with the whole path.
  const isAboutFile = isCardsRequest && card.request.whole !== undefined && 'path' in card.request.whole;
  const text = isAboutFile ? plainLine(card.request.text) : direct?.text;
  return {
    heading,
    level: alert.level,
    message: text ? `Needs you. ${text}` : alert.message,
    buttons: [...buttons, ...answers],
  };
}

/** The buttons that answer a request from its toast. There are none unless the toast can show the whole request. */
function directAnswers({ request }: Card): { text: string; replies: [string, Reply][] } | undefined {
  const whole = request?.whole;
  const text = whole && lineFor(whole);
  if (!text || !isWholeInToast(text)) return undefined;
  if (whole.kind === 'call')
    return {
      text,
      replies: [
        ['Allow', { is: 'allow' }],
        ['Deny', { is: 'deny' }],
      ],
    };
  const [question, another] = whole.kind === 'questions' ? whole.questions : [];
  if (!question || another || question.isMultiple || question.takesText) return undefined;
  const labels = question.options.map(({ label }) => label);
  if (labels.length > maxOptionButtons || labels.some((label) => label.length > maxButtonChars))
    return undefined;
  return { text, replies: labels.map((label) => [label, { is: 'answers', answers: [[label]] }]) };
}

function forSeveral({ answerer }: Parts, alerts: Alert[]): Toast {
  const sentences = Object.entries(eventWords).flatMap(([event, words]) => {
    const names = new Set(alerts.filter((alert) => alert.event === event).map(({ heading }) => heading));
    return names.size > 0 ? `${words}: ${[...names].join(', ')}.` : [];
  });
  const buttons: Toast['buttons'] = [
    ['Show Agents', () => vscode.commands.executeCommand('termspan.agents.focus')],
  ];
  if (alerts.some(({ event }) => event === 'needs_you')) buttons.push(['Answer…', () => answerer.open()]);
  return {
    heading: counted(new Set(alerts.map(({ key }) => key)).size, 'agent'),
    message: sentences.join(' '),
    level: alerts.every(({ event }) => event === 'done') ? 'info' : 'warning',
    buttons,
  };
}

async function show({ heading, message, level, buttons }: Toast): Promise<void> {
  const { window } = vscode;
  if (!window.state.focused && !vscode.env.remoteName && setting('termspan.desktopNotifications'))
    void notifyDesktop(heading, message);
  const showAt = {
    error: window.showErrorMessage,
    warning: window.showWarningMessage,
    info: window.showInformationMessage,
  };
  const items = buttons.map(([title, press]) => ({ title, press }));
  const pressed = await showAt[level](withoutLinks(`${heading}: ${message}`), ...items);
  await pressed?.press();
}
