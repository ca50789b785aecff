// One attempt to give input to a pane. tmux decides in the same chain whether the pane listens and whether
// its own version is trusted, so nothing slips between, and neither question costs a process.
import { messageOf } from '../base/errors';
import { randomWord, type Values } from './records';
import type { Command, Tmux } from './tmux';
import { knownReleases, type PasteStyle } from './versions';

/** For each style, a tmux condition that holds on the servers that need it. */
export type Trust = Record<PasteStyle, string>;

export interface Paste {
  text: string;
  enter?: boolean;
  bracket?: boolean;
  /** Commands that go first in the same chain. */
  before?: Command[];
}

export interface Delivery {
  /** `enterDue`: the text was sent, and its Enter has to follow apart. `unchecked`: nothing was sent. */
  outcome: 'sent' | 'enterDue' | 'unchecked';
  /** Tells this run of the server from any other. */
  server: string;
  version: string;
}

const inlineBytes = 8_000;
/** Agents that draw on the normal screen are known by their program: their own, a runtime, or Claude Code's version. */
const agentPrograms = 'claude|codex|gemini|copilot|opencode|qwen|pi$|node|bun|[0-9.]+$';
const fullScreen = `#{||:#{alternate_on},#{m/r:^(${agentPrograms}),#{pane_current_command}}}`;
const deaf = '#{||:#{pane_in_mode},#{||:#{pane_dead},#{pane_input_off}}}';
const stateFields = [
  'pane_in_mode',
  'pane_dead',
  'pane_input_off',
  'pane_synchronized',
  'pid',
  'start_time',
  'version',
] as const;
type State = Values<(typeof stateFields)[number]> & { rest: string };

const either = (a: string, b: string): string => `#{||:${a},${b}}`;

/** Trusts the known releases, and the servers that have passed the check of their input. */
export function trustIn(checked: ReadonlyMap<string, PasteStyle>): Trust {
  const condition = (style: PasteStyle): string =>
    [...checked]
      .filter(([, needed]) => needed === style)
      .map(([server]) => `#{==:#{pid}-#{start_time},${server}}`)
      .reduce(either, `#{m/r:${knownReleases[style].source},#{version}}`);
  return { plain: condition('plain'), withS: condition('withS') };
}

/** Holds where no style is trusted. */
const untrusted = ({ plain, withS }: Trust): string => `#{?${either(plain, withS)},0,1}`;

/** tmux parses only the branch that it takes, so the other may hold a flag that it does not know. */
function branch(pane: string, condition: string, then: string, otherwise = ''): Command {
  return ['if-shell', '-F', '-t', pane, condition, then, otherwise];
}

/** The text goes through a buffer, which has no size limit and is not copied to synchronized panes. */
export async function paste(
  tmux: Tmux,
  pane: string,
  { text, enter = false, bracket = false, before: first = [] }: Paste,
  trust: Trust,
  buffer = `termspan-${randomWord()}`,
): Promise<Delivery> {
  const piped = Buffer.byteLength(text) > inlineBytes || text.includes('\0');
  const refused = either(deaf, untrusted(trust));
  // -p ends lines with a carriage return, as a terminal's paste does; -r leaves them as they are.
  const pasting = (flag: '-p' | '-r'): string => {
    const rest = `-d ${flag} -b ${buffer} -t ${pane}`;
    return `if-shell -F '${trust.withS}' 'paste-buffer -S ${rest}' 'paste-buffer ${rest}'`;
  };
  const before = [...first];
  const after = [branch(pane, untrusted(trust), 'display-message -p unchecked')];
  if (text) {
    // Loading waits for the text, and the pane may change meanwhile. So its state is read afterwards.
    before.push(['has-session', '-t', pane]);
    before.push(piped ? ['load-buffer', '-b', buffer, '-'] : ['set-buffer', '-b', buffer, '--', text]);
    after.push(branch(pane, refused, `delete-buffer -b ${buffer}`, pasting(bracket ? '-p' : '-r')));
  }
  if (enter) {
    const press = `set-buffer -b ${buffer} "\\r" ; ${pasting('-r')}`;
    after.push(branch(pane, text ? either(refused, fullScreen) : refused, 'display-message -p later', press));
  }
  return deliveryOf(
    pane,
    await tmux.show(pane, stateFields, { before, after, input: piped ? text : undefined }),
  );
}

/** `keys` are names, such as C-c and Enter. */
export async function press(tmux: Tmux, pane: string, keys: string[], trust: Trust): Promise<Delivery> {
  const names = keys.map((name) => `'${name.replace("'", `'"'"'`)}'`).join(' ');
  const refused = either(either(deaf, '#{pane_synchronized}'), untrusted(trust));
  const state = await despiteReadOnlyClient((flags) =>
    tmux.show(pane, stateFields, {
      after: [
        branch(pane, untrusted(trust), 'display-message -p unchecked'),
        branch(pane, refused, '', ['send-keys', ...flags, '-t', pane, names].join(' ')),
      ],
    }),
  );
  const delivery = deliveryOf(pane, state);
  if (state.pane_synchronized === '1') {
    throw new Error(
      `Nothing was sent: synchronize-panes would copy the key from ${pane} to other panes. Turn it off first.`,
    );
  }
  return delivery;
}

/**
 * tmux 3.7 takes the user's most recent client for the sender of send-keys, and sends nothing if that one
 * only watches ("attach -r"). The keys are not that client's, so `send` then gets flags that name none.
 */
export async function despiteReadOnlyClient<Result>(
  send: (flags: string[]) => Promise<Result>,
): Promise<Result> {
  try {
    return await send([]);
  } catch (error) {
    if (!messageOf(error).includes('client is read-only')) throw error;
    return send(['-c', 'no-client']);
  }
}

/** Throws if the pane was not listening. */
function deliveryOf(pane: string, state: State): Delivery {
  const refuse = (why: string): never => {
    throw new Error(`Nothing was sent: pane ${pane} ${why}.`);
  };
  if (state.pane_dead === '1') refuse('is dead. respawn_pane starts it again');
  if (state.pane_in_mode !== '0') refuse('is in copy mode or another mode. exit_copy_mode leaves it');
  if (state.pane_input_off === '1') refuse('has its input turned off');
  const about = { server: `${state.pid}-${state.start_time}`, version: state.version };
  if (state.rest.includes('unchecked')) return { ...about, outcome: 'unchecked' };
  return { ...about, outcome: state.rest.includes('later') ? 'enterDue' : 'sent' };
}
