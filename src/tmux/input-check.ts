// Finds out how a tmux of an unknown version passes input on, by sending some to a pane of our own.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../base/errors';
import { until } from '../base/until';
import { paste, press, type Trust } from './delivery';
import { randomWord } from './records';
import type { Tmux } from './tmux';
import { type PasteStyle, pasteStyles } from './versions';

/** For the recorder to start, and again for each sample to arrive. */
const stepMs = 5_000;
const everyAscii = String.fromCharCode(...Array(128).keys());
const sample = `${everyAscii}é日🙂`;

/** Asks for bracketed pastes, and writes all that it gets to the file $1. It ends after 20 silent seconds. */
const recorder = `stty raw -echo -iexten min 0 time 200 && : >"$1" && printf '\\033[?2004hready' && exec cat >>"$1"`;

/** The style with which input arrives unchanged on this server. Throws if there is none. */
export async function checkInput(tmux: Tmux, version: string): Promise<PasteStyle> {
  // Not TMPDIR: the server has to reach the file, and may have been started with another.
  const folder = await mkdtemp('/tmp/termspan-check-');
  const file = join(folder, 'received');
  // It names both the tmux session and the buffer.
  const name = `termspan-check-${randomWord()}`;
  try {
    return await findStyle(tmux, await startRecorder(tmux, name, file), name, file);
  } catch (error) {
    tmux.signal?.throwIfAborted();
    throw new Error(
      `Nothing was sent: Termspan does not know tmux ${version}, and a check of its input failed (${messageOf(error)}). ` +
        'Update Termspan, or restart the server with tmux 3.2a to 3.7c.',
      { cause: error },
    );
  } finally {
    const cleaner = tmux.uncancellable();
    await cleaner.attempt([['delete-buffer', '-b', name]]);
    await cleaner.attempt([['kill-session', '-t', `=${name}`]]);
    await rm(folder, { recursive: true, force: true });
  }
}

/** Makes a detached tmux session that runs the recorder, and gives its pane. */
async function startRecorder(tmux: Tmux, name: string, file: string): Promise<string> {
  const target = `=${name}:`;
  const { pane_id: pane } = await tmux.show(target, ['pane_id'], {
    before: [
      ['new-session', '-d', '-E', '-s', name, '--', '/bin/sh', '-c', recorder, 'sh', file],
      // The user's global values of these would end the session early, keep it for ever, or refuse keys.
      ['set-option', '-t', target, 'destroy-unattached', 'off'],
      ['set-option', '-w', '-t', target, 'remain-on-exit', 'off'],
      ['set-option', '-w', '-t', target, 'synchronize-panes', 'off'],
    ],
  });
  const isReady = async (): Promise<boolean> =>
    (await tmux.run(['capture-pane', '-p', '-t', pane])).includes('ready');
  if (!(await until(isReady, stepMs))) throw new Error('the pane for it did not start');
  return pane;
}

async function findStyle(tmux: Tmux, pane: string, buffer: string, file: string): Promise<PasteStyle> {
  const failures: string[] = [];
  for (const style of pasteStyles) {
    const trust: Trust = { plain: '0', withS: '0', [style]: '1' };
    const [begin, end] = [randomWord(), randomWord()];
    const expected = `${begin}${sample}\x1b[200~${sample.replace('\n', '\r')}\x1b[201~\x03\r${end}`;
    try {
      await paste(tmux, pane, { text: begin + sample }, trust, buffer);
      await paste(tmux, pane, { text: sample, bracket: true }, trust, buffer);
      await press(tmux, pane, ['C-c', 'Enter'], trust);
      await paste(tmux, pane, { text: end }, trust, buffer);
      let received = '';
      await until(async () => (received = await readFile(file, 'utf8')).includes(end), stepMs);
      if (received.includes(expected)) return style;
      failures.push(received.includes(end) ? 'text arrived changed' : 'text did not arrive');
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  throw new Error([...new Set(failures)].join('; '));
}
