import { setTimeout as delay } from 'node:timers/promises';
import { Terminal } from '@xterm/headless';
import type { TtySize } from '../../system/tty-state';

const scrollback = 4_000;
// Other extensions share this thread, so rendering stops for a moment after this many characters or rows.
const charsInTurn = 4_096;
const rowsInTurn = 200;
/** A terminal turns a tab into a cursor move, so a private-use character stands in for tabs during rendering. */
const tabStandIn = '\uf8f0';
const placesCursor = /\x1b\[[\d;]*[Hf]/;

/** Output as a person would see it: no escapes, a progress bar as its last state, and wrapped lines whole. */
export async function render(
  text: string,
  { cols, rows }: TtySize,
): Promise<{ lines: string[]; cut: boolean }> {
  // A full-screen program uses tabs to move to a column, so its tabs are left as they are.
  const output = placesCursor.test(text) ? text : text.replaceAll('\t', tabStandIn);
  const terminal = new Terminal({
    cols,
    rows,
    scrollback,
    convertEol: true,
    allowProposedApi: true,
    logLevel: 'off',
  });
  try {
    for (let at = 0; at < output.length; at += charsInTurn)
      await new Promise<void>((resolve) => terminal.write(output.slice(at, at + charsInTurn), resolve));
    const { active } = terminal.buffer;
    const lines: string[] = [];
    for (let y = 0; y < active.length; y++) {
      if ((y + 1) % rowsInTurn === 0) await delay(1);
      const row = active.getLine(y);
      lines.push((row?.isWrapped ? (lines.pop() ?? '') : '') + (row?.translateToString(true) ?? ''));
    }
    const trimmed = lines.map((line) => line.trimEnd().replaceAll(tabStandIn, '\t'));
    while (trimmed.at(-1) === '') trimmed.pop();
    return { lines: trimmed, cut: active.length >= scrollback + rows };
  } finally {
    terminal.dispose();
  }
}
