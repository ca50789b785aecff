import { Terminal } from '@xterm/headless';

const scrollback = 4_000;
/** The emulator gives the event loop a turn between pieces, but not within one. */
const pieceBytes = 4_096;

/** Output as a person would see it: no escapes, a progress bar as its last state, and wrapped lines whole. */
export async function render(
  output: Uint8Array,
  { cols, rows }: { cols: number; rows: number },
): Promise<{ lines: string[]; cut: boolean }> {
  const terminal = new Terminal({
    cols,
    rows,
    scrollback,
    convertEol: true,
    allowProposedApi: true,
    logLevel: 'off',
  });
  try {
    for (let at = 0; at < output.length; at += pieceBytes)
      terminal.write(output.subarray(at, at + pieceBytes));
    await new Promise<void>((resolve) => terminal.write('', resolve));
    const { active } = terminal.buffer;
    const lines: string[] = [];
    for (let y = 0; y < active.length; y++) {
      const row = active.getLine(y);
      lines.push((row?.isWrapped ? (lines.pop() ?? '') : '') + (row?.translateToString(true) ?? ''));
    }
    const trimmed = lines.map((line) => line.trimEnd());
    while (trimmed.at(-1) === '') trimmed.pop();
    return { lines: trimmed, cut: active.length >= scrollback + rows };
  } finally {
    terminal.dispose();
  }
}
