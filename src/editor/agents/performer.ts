import { pathOf } from '../../base/showing';
import { plainLine, shorten } from '../../base/text';
import type { Action, ActionResult, RowAction } from '../../roster/actions';
import type { Alert } from '../../roster/alerts';
import { instanceOf } from '../../roster/card';
import { answerQuestion } from '../../roster/questions';
import type { AgentRecord } from '../../roster/record';
import type { Requests } from '../../roster/requests';
import type { Roster } from '../../roster/roster';
import { looks, openQuestions, wholeRequestOf } from '../../roster/summary';
import { maxTitleChars } from '../../roster/take-report';
import type { Terminals } from '../../terminals/terminals';
import type { Panes } from '../../tools/ports/panes';
import type { Replies } from '../../tools/window/replies';
import type { ReviewGateway } from '../review/gateway';
import type { Stage } from '../showing/stage';
import { raiseWindow, type Navigation } from './navigation';

export interface PerformerParts {
  terminals: Terminals;
  roster: Roster;
  requests: Requests;
  replies: Replies;
  navigation: Navigation;
  stage: Stage;
  panes(): Panes;
  toast(alert: Alert): void;
  review: ReviewGateway;
}

const done: ActionResult = { is: 'done' };

/** Carries out an action on one of this window's agents. The user may have asked for it here or in another window. */
export async function perform(
  parts: PerformerParts,
  action: Action,
  isFromElsewhere: boolean,
): Promise<ActionResult> {
  if (action.type === 'return') return parts.navigation.returnTo(action.spot, isFromElsewhere);
  if (action.type === 'unsaved') return { is: 'done', unsaved: await (await parts.review.load()).unsaved() };
  if (action.type === 'alert') {
    parts.toast(action.alert);
    return done;
  }
  const record = parts.roster.get(action.key);
  if (record && (action.instance === undefined || action.instance === instanceOf(record)))
    return (await onRow(parts, record, action, isFromElsewhere)) ?? done;
  if (action.type === 'read' || action.type === 'answer') return { is: 'late' };
  throw new Error('That agent has ended, so nothing was done.');
}

async function onRow(
  parts: PerformerParts,
  record: AgentRecord,
  action: RowAction,
  isFromElsewhere: boolean,
): Promise<ActionResult | undefined> {
  const { roster, requests, replies, terminals } = parts;
  const { key } = record;
  switch (action.type) {
    case 'show':
      return parts.navigation.show(record, action.origin, isFromElsewhere);
    case 'read':
      return read(requests, (await roster.refresh(key)) ?? record, action.id);
    case 'answer': {
      const is = await requests.answer(key, action.id, action.reply);
      if (is !== 'late') roster.dispatch(key, { type: 'seen' });
      return { is };
    }
    case 'send':
      return replies.send(key, action.text, action.isAgreed);
    case 'explain':
      return {
        is: 'done',
        changes: record.changes.map(({ at, to, source, rule }) => ({
          at,
          to: looks[to].words,
          why: `By ${source}: ${rule}.`,
        })),
      };
    case 'settle':
      return { is: 'done', text: await (await parts.review.load()).follower.journalAtRest(key) };
    case 'open':
      await open(parts, record, action.path);
      return isFromElsewhere && !(await raiseWindow()) ? { is: 'unraised' } : done;
    case 'interrupt':
      await replies.interrupt(key);
      break;
    case 'rename':
      roster.dispatch(key, {
        type: 'renamed',
        title: shorten(plainLine(action.title ?? ''), maxTitleChars) || undefined,
        by: 'user',
      });
      break;
    case 'mute':
      roster.dispatch(key, { type: 'muted', muted: action.muted });
      break;
    case 'release':
      replies.release(key);
      break;
    case 'unqueue':
      roster.dispatch(key, { type: 'queued', messages: [] });
      break;
    case 'close':
      if (record.pane) await parts.panes().kill(record.pane);
      else terminals.get(record.terminal)?.terminal.dispose();
      break;
    case 'dismiss':
      for (const { id } of openQuestions(record)) answerQuestion(roster, key, id, { is: 'deny' });
      roster.remove(key);
  }
  return undefined;
}

function read(requests: Requests, record: AgentRecord, wanted: string | undefined): ActionResult {
  const pending = requests.pendingOf(record).find(({ id }) => id === wanted);
  if (pending) return { is: 'done', request: pending.request };
  const text = wanted === undefined ? wholeRequestOf(record) : undefined;
  return text
    ? { is: 'done', text: [text, record.evidence.turn?.detail].filter(Boolean).join('\n\n') }
    : { is: 'late' };
}

async function open(
  { roster, stage }: PerformerParts,
  { key, waiting = [] }: AgentRecord,
  path: string,
): Promise<void> {
  const showing = waiting.find((one) => pathOf(one) === path);
  if (!showing) return;
  roster.dispatch(key, { type: 'held', waiting: waiting.filter((one) => one !== showing), isNews: false });
  await stage.show(key, showing, true);
}
