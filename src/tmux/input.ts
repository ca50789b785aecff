import { setTimeout as delay } from 'node:timers/promises';
import { assertTakesLongLines, enterGapMs, hasLongLine } from '../system/tty';
import { randomWord } from './records';
import type { Command, Tmux } from './tmux';

const keyNames =
  'Enter|Escape|Tab|BTab|Space|BSpace|Up|Down|Left|Right|Home|End|IC|DC|Insert|Delete|NPage|PPage|PageUp|PageDown|PgUp|PgDn|F(?:[1-9]|1[0-2])';
const key = new RegExp(`^(?:(?:[CMS]-)*(?:${keyNames})|(?:[CM]-)+[!-~]|\\^[A-Za-z])$`);

/** Only a key's proper spelling is a key. tmux would take "up", "end" and "0x41" for keys too. */
export const isKey = (text: string): boolean => key.test(text);

const inlineBytes = 8_000;
const fullScreen =
  '#{||:#{alternate_on},#{m/r:^(claude|codex|gemini|node|bun|[0-9.]+$),#{pane_current_command}}}';
const deaf = '#{||:#{pane_in_mode},#{||:#{pane_dead},#{pane_input_off}}}';
const stateFields = ['pane_in_mode', 'pane_dead', 'pane_input_off', 'pane_synchronized'] as const;

function assertListening(pane: string, state: Record<(typeof stateFields)[number], string>): void {
  const refuse = (why: string): never => {
    throw new Error(`Nothing was sent: pane ${pane} ${why}.`);
  };
  if (state.pane_dead === '1') refuse('is dead. respawn_pane starts it again');
  if (state.pane_in_mode !== '0') refuse('is in copy mode or another mode. exit_copy_mode leaves it');
  if (state.pane_input_off === '1') refuse('has its input turned off');
}

/**
 * Gives text to a pane's program. It goes through a buffer, which has no size limit and is not copied to
 * synchronized panes. tmux itself checks that the pane listens, in the same chain, so nothing slips between.
 */
export async function sendText(
  tmux: Tmux,
  pane: string,
  text: string,
  { enter = false, bracket = false } = {},
): Promise<void> {
  if (bracket && text.includes('\x1b[201~'))
    throw new Error('The text holds the sequence that ends a paste. Remove it.');
  await assertLinesFit(tmux, pane, text);
  const buffer = `termspan-${randomWord()}`;
  const piped = Buffer.byteLength(text) > inlineBytes || text.includes('\0');
  // -p ends lines with a carriage return, as a terminal's paste does; -r leaves them as they are.
  const paste = (flag: string): string => `paste-buffer -d ${flag} -b ${buffer} -t ${pane}`;
  const unless = (condition: string, instead: string, command: string): Command => [
    'if-shell',
    '-F',
    '-t',
    pane,
    condition,
    instead,
    command,
  ];
  const after: Command[] = [];
  if (text) {
    after.push(piped ? ['load-buffer', '-b', buffer, '-'] : ['set-buffer', '-b', buffer, '--', text]);
    after.push(unless(deaf, `delete-buffer -b ${buffer}`, paste(bracket ? '-p' : '-r')));
  }
  if (enter) {
    const press = `set-buffer -b ${buffer} "\\r" ; ${paste('-r')}`;
    after.push(unless(text ? `#{||:${deaf},${fullScreen}}` : deaf, 'display-message -p later', press));
  }
  const state = await tmux.show(pane, stateFields, { after, input: piped ? text : undefined });
  assertListening(pane, state);
  if (!state.rest.includes('later')) return;
  await delay(enterGapMs);
  await sendText(tmux, pane, '', { enter: true });
}

export async function sendKey(tmux: Tmux, pane: string, name: string, enter: boolean): Promise<void> {
  const press = `send-keys -t ${pane} '${name.replace("'", `'"'"'`)}'${enter ? ' Enter' : ''}`;
  const after = [['if-shell', '-F', '-t', pane, `#{||:${deaf},#{pane_synchronized}}`, '', press]];
  const state = await tmux.show(pane, stateFields, { after });
  assertListening(pane, state);
  if (state.pane_synchronized === '1') {
    throw new Error(
      `Nothing was sent: synchronize-panes would copy the key from ${pane} to other panes. Turn it off first.`,
    );
  }
}

async function assertLinesFit(tmux: Tmux, pane: string, text: string): Promise<void> {
  if (!hasLongLine(text)) return;
  const { pane_tty } = await tmux.show(pane, ['pane_tty']);
  await assertTakesLongLines(pane_tty, pane);
}
