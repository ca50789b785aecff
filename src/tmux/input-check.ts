// Finds out how a tmux of an unknown version passes input on, by sending some to a pane of our own.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../base/errors';
import { until } from '../base/until';
import { paste, press, type Trust } from './delivery';
import { recordFormatOf, randomWord, type Values } from './records';
import type { Command, Tmux } from './tmux';
import { type PasteStyle, pasteStyles } from './versions';

/** How long the recorder may take to start, and each sample to arrive. */
const stepMs = 5_000;
const ids = ['pid', 'session_id', 'pane_id'] as const;
const everyAscii = String.fromCharCode(...Array(128).keys());
const sample = `${everyAscii}é日🙂`;

/**
 * A shell script that turns on bracketed paste, and writes all its input to the file $1. It ends after 20
 * seconds without input.
 */
const recorder = `stty raw -echo -iexten min 0 time 200 && : >"$1" && printf '\\033[?2004hready' && exec cat >>"$1"`;

/** Finds the paste style with which input arrives unchanged on this server. Throws if there is none. */
export async function checkInput(tmux: Tmux, version: string): Promise<PasteStyle> {
  // TMPDIR is not used: the server has to reach the file, and may have been started with a different TMPDIR.
  const folder = await mkdtemp('/tmp/termspan-check-');
  const file = join(folder, 'received');
  // The tmux session and the paste buffer share this name.
  const name = `termspan-check-${randomWord()}`;
  let removal: Command = ['kill-session', '-t', `=${name}`];
  try {
    const { pid, session_id: session, pane_id: pane } = await startRecorder(tmux, name, file);
    // A hook may rename the session, so it is killed by its id. The server's pid is checked first, because
    // after a restart the same id would belong to one of the user's sessions.
    removal = ['if-shell', '-F', `#{==:#{pid},${pid}}`, `kill-session -t '${session}'`];
    await untilReady(tmux, pane);
    return await findStyle(tmux, pane, name, file);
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
    await cleaner.attempt([removal]);
    await rm(folder, { recursive: true, force: true });
  }
}

/** Makes a detached tmux session that runs the recorder. The user's hooks may add panes to it at once. */
async function startRecorder(tmux: Tmux, name: string, file: string): Promise<Values<(typeof ids)[number]>> {
  const records = recordFormatOf(ids);
  const program = ['/bin/sh', '-c', recorder, 'sh', file];
  const ran = await tmux.attempt([
    ['new-session', '-d', '-E', '-P', '-F', records.format, '-s', name, '--', ...program],
    // If the user has destroy-unattached on globally, the session would end as soon as this chain has run.
    ['set-option', '-t', `=${name}:`, 'destroy-unattached', 'off'],
  ]);
  const [made] = records.parse(ran.stdout);
  if (!made) throw new Error(`no pane could be made for it: ${ran.stderr.trim()}`);
  return made;
}

async function untilReady(tmux: Tmux, pane: string): Promise<void> {
  await tmux.run(
    // If the user has these options on globally, the pane would stay for ever, or keys would be refused.
    ['set-option', '-w', '-t', pane, 'remain-on-exit', 'off'],
    ['set-option', '-w', '-t', pane, 'synchronize-panes', 'off'],
  );
  const isReady = async (): Promise<boolean> =>
    (await tmux.run(['capture-pane', '-p', '-t', pane])).includes('ready');
  if (!(await until(isReady, stepMs))) throw new Error('the pane for it did not start');
}

async function findStyle(tmux: Tmux, pane: string, buffer: string, file: string): Promise<PasteStyle> {
  const failures: string[] = [];
  for (const style of pasteStyles) {
    const trust: Trust = { plain: '0', withS: '0', [style]: '1' };
    const begin = randomWord();
    const end = randomWord();
    const expected = `${begin}${sample}\x1b[200~${sample.replace('\n', '\r')}\x1b[201~\x03\r${end}`;
    try {
      await paste(tmux, pane, { text: begin + sample }, trust, buffer);
      await paste(tmux, pane, { text: sample, bracket: true }, trust, buffer);
      await press(tmux, pane, ['C-c', 'Enter'], trust);
      await paste(tmux, pane, { text: end }, trust, buffer);
      let received = '';
      const hasArrived = async (): Promise<boolean> => {
        received = await readFile(file, 'utf8');
        return received.includes(end);
      };
      await until(hasArrived, stepMs);
      if (received.includes(expected)) return style;
      failures.push(received.includes(end) ? 'text arrived changed' : 'text did not arrive');
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  throw new Error([...new Set(failures)].join('; '));
}
