import * as vscode from 'vscode';
import { counted, listed } from '../../base/prose';
import { carryOut } from '../../review/undo';
import { type Direction, type Item, type Plan, planFor } from '../../review/undo-plan';
import { undoQuestion } from '../../review/undo-text';
import { can, type Card } from '../../roster/card';
import { quoted } from '../../tools/confirm/legible';
import { chooseAgent } from '../agents/choose-agent';
import { isRow } from '../agents/entries';
import { flashStatus, inform, pickerText, warn } from '../notices';
import type { CommandHandlers } from '../wiring';
import type { ReviewParts } from './parts';
import { unsavedAnywhere } from './unsaved';

const choosing = 'Choose Files…';
const words = {
  undo: { title: 'Undo Turn', button: 'Undo', done: 'Undone', none: 'No agent has a turn to undo.' },
  redo: { title: 'Redo Turn', button: 'Redo', done: 'Redone', none: 'No turn has been undone.' },
};

export function undoCommands(parts: ReviewParts): CommandHandlers {
  const undoTurn = (from?: unknown): Promise<void> => run(parts, 'undo', from);
  const redoTurn = (from?: unknown): Promise<void> => run(parts, 'redo', from);
  return { undoTurn, redoTurn, undoFile: undoTurn, redoFile: redoTurn };
}

async function run(parts: ReviewParts, direction: Direction, from: unknown): Promise<void> {
  const { inbox, turns, threads, view } = parts;
  const { title, none, done: doneWord } = words[direction];
  const shown = from instanceof vscode.Uri ? view.inFront(from) : undefined;
  const given = isRow(from) ? inbox.card(from.key) : shown && threads.cardOf(shown.journal);
  if (!given && (isRow(from) || shown))
    throw new Error('That agent is no longer listed. Resume it to get at its turns.');
  const card = given ?? (await chooseAgent(inbox, inbox.cards().filter(can[direction]), title, none));
  if (!card) return;
  const settle = async (): Promise<string> => (await inbox.act(card, { type: 'settle' })).text ?? '';
  const [journal, unsaved] = await Promise.all([settle(), unsavedAnywhere(inbox)]);
  const path = isRow(from) && from.review?.is === 'file' ? from.review.change.path : undefined;
  const plan = await planFor(turns, journal, { direction, path, unsaved });
  const items = await agreedItems(parts, card, plan);
  if (!items) return;
  await settle();
  const { done, failed } = await carryOut(turns, plan, items);
  if (failed.length > 0)
    warn(
      `${doneWord}: ${counted(done.length, 'file')}. Left as they are: ${listed(
        failed.map((one) => `${one.path} (${one.why})`),
        5,
      )}`,
    );
  else if (done.length > 0)
    flashStatus(`${doneWord}: ${counted(done.length, 'file')} of ${quoted(card.label)}.`);
  else inform('Nothing was changed, since those files are already as they would be.');
}

/** Asks the user which files to change. Returns undefined if they decline. */
async function agreedItems(
  { dialogs, turns }: ReviewParts,
  card: Card,
  plan: Plan,
): Promise<Item[] | undefined> {
  const { button, title } = words[plan.direction];
  const { isHeld } = await turns.store.get(plan.id);
  const offered = plan.items.filter(({ state }) => state === 'ready' || state === 'optional');
  let items = offered.filter(({ state }) => state === 'ready');
  if (plan.items.every(({ state }) => state === 'already')) return [];
  for (;;) {
    const { message, detail } = undoQuestion(plan, items, {
      agent: quoted(card.label),
      isTold: isHeld === true,
      isUnknown: card.phase === 'unknown',
    });
    const canChoose = offered.length > 1 || offered.length > items.length;
    const secondButton = canChoose ? choosing : 'Not Now';
    const harmless = offered.length === 0 ? ['Close'] : ['Keep', secondButton];
    const pressed = await dialogs.choose(message, detail, harmless, items.length > 0 ? [button] : []);
    if (pressed !== choosing) return pressed === button ? items : undefined;
    const picked = await vscode.window.showQuickPick(
      offered.map((item) => ({
        item,
        label: pickerText(item.path),
        picked: items.includes(item),
        description: [item.action, item.why].filter(Boolean).join(' · '),
      })),
      { title, canPickMany: true, placeHolder: 'Tick the files to change', ignoreFocusOut: true },
    );
    if (!picked) return undefined;
    items = picked.map(({ item }) => item);
  }
}
