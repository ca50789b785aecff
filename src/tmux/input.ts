// The only way by which text and keys reach a pane.
import { setTimeout as delay } from 'node:timers/promises';
import { assertTakesLongLines, enterGapMs, hasLongLine } from '../system/tty';
import { type Delivery, type Paste, paste, press, type Trust, trustIn } from './delivery';
import { checkInput } from './input-check';
import type { Tmux } from './tmux';

const keyNames =
  'Enter|Escape|Tab|BTab|Space|BSpace|Up|Down|Left|Right|Home|End|IC|DC|Insert|Delete|NPage|PPage|PageUp|PageDown|PgUp|PgDn|KPEnter|KP[\\d/*+.-]|F(?:[1-9]|1[0-2])';
const key = new RegExp(`^(?:(?:[CMS]-)*(?:${keyNames})|(?:[CM]-)+[!-~]|\\^[A-Za-z@[\\\\\\]^_?])$`);

/** Only a key's proper spelling is a key. tmux would take "up", "end" and "0x41" for keys too. */
export const isKey = (text: string): boolean => key.test(text);

/**
 * Each remembered server lengthens the chain that sends input. A forgotten server is simply checked again.
 */
const maxCheckedServers = 4;

/** Gives text to a pane's program, exactly as it is. */
export async function sendText(
  tmux: Tmux,
  pane: string,
  text: string,
  { enter = false, bracket = false, before = [] }: Omit<Paste, 'text'> = {},
): Promise<void> {
  if (bracket && text.includes('\x1b[201~'))
    throw new Error('The text holds the sequence that ends a paste. Remove it.');
  await assertLinesFit(tmux, pane, text);
  // `splice` empties this list, so that the commands run with the first attempt only.
  const pending = [...before];
  const { outcome } = await deliverChecked(tmux, (trust) =>
    paste(tmux, pane, { text, enter, bracket, before: pending.splice(0) }, trust),
  );
  if (outcome !== 'enterDue') return;
  await delay(enterGapMs);
  await sendText(tmux, pane, '', { enter: true });
}

export async function sendKey(tmux: Tmux, pane: string, name: string, enter: boolean): Promise<void> {
  await deliverChecked(tmux, (trust) => press(tmux, pane, enter ? [name, 'Enter'] : [name], trust));
}

/**
 * Delivers input. If the server's version is unknown, the first attempt sends nothing. The server is then
 * checked and remembered, and the attempt is made again.
 */
async function deliverChecked(tmux: Tmux, deliver: (trust: Trust) => Promise<Delivery>): Promise<Delivery> {
  const checked = tmux.checkedServers;
  const first = await deliver(trustIn(checked));
  if (first.outcome !== 'unchecked') return first;
  const style = await checkInput(tmux, first.version);
  if (checked.size >= maxCheckedServers) checked.clear();
  checked.set(first.server, style);
  const second = await deliver(trustIn(checked));
  if (second.outcome !== 'unchecked') return second;
  throw new Error('Nothing was sent: the tmux server was replaced meanwhile. List the panes again.');
}

async function assertLinesFit(tmux: Tmux, pane: string, text: string): Promise<void> {
  if (!hasLongLine(text)) return;
  const { pane_tty } = await tmux.show(pane, ['pane_tty']);
  await assertTakesLongLines(pane_tty, pane);
}
