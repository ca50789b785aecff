// Makes one attempt to give input to a pane. The chain of commands that sends the input also checks that the
// pane accepts input and that the server's version is trusted. So the pane cannot change between the check
// and the sending, and the checks start no extra process.
import { messageOf } from '../base/errors';
import { randomWord, type Values } from './records';
import type { Command, Tmux } from './tmux';
import { knownReleases, type PasteStyle } from './versions';

/** For each paste style, a tmux condition that is true on the servers that are known to need that style. */
export type Trust = Record<PasteStyle, string>;

export interface Paste {
  text: string;
  enter?: boolean;
  bracket?: boolean;
  /** Commands that go first in the same chain. */
  before?: Command[];
}

export interface Delivery {
  /**
   * With `enterDue`, the text was sent, and its Enter must be sent separately. With `unchecked`, nothing was
   * sent, because the server's version is not trusted yet.
   */
  outcome: 'sent' | 'enterDue' | 'unchecked';
  /** The server's pid and start time, which tell it from a later server on the same socket. */
  server: string;
  version: string;
}

/** Longer text is piped to tmux, because a chain of commands holds at most 16 KB. */
const inlineBytes = 8_000;
/**
 * An agent that draws on the normal screen is recognised by its pane's command. That is the agent's own name,
 * its runtime, or for Claude Code its version number.
 */
const agentPrograms = 'claude|codex|gemini|copilot|opencode|qwen|pi$|node|bun|[0-9.]+$';
const fullScreen = `#{||:#{alternate_on},#{m/r:^(${agentPrograms}),#{pane_current_command}}}`;
const ignoresInput = '#{||:#{pane_in_mode},#{||:#{pane_dead},#{pane_input_off}}}';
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

/** A tmux condition that is true on a server for which neither paste style is trusted. */
const untrusted = ({ plain, withS }: Trust): string => `#{?${either(plain, withS)},0,1}`;

/**
 * An if-else that tmux evaluates. tmux parses only the branch that it takes, so the other branch may hold a
 * flag that this version does not know.
 */
function branch(pane: string, condition: string, then: string, otherwise = ''): Command {
  return ['if-shell', '-F', '-t', pane, condition, then, otherwise];
}

/** Sends text through a paste buffer, which has no size limit and is not copied to synchronized panes. */
export async function paste(
  tmux: Tmux,
  pane: string,
  { text, enter = false, bracket = false, before: first = [] }: Paste,
  trust: Trust,
  buffer = `termspan-${randomWord()}`,
): Promise<Delivery> {
  const piped = Buffer.byteLength(text) > inlineBytes || text.includes('\0');
  const refused = either(ignoresInput, untrusted(trust));
  // -p ends lines with a carriage return, as a terminal's paste does; -r leaves them as they are.
  const pasting = (flag: '-p' | '-r'): string => {
    const rest = `-d ${flag} -b ${buffer} -t ${pane}`;
    return `if-shell -F '${trust.withS}' 'paste-buffer -S ${rest}' 'paste-buffer ${rest}'`;
  };
  const before = [...first];
  const after = [branch(pane, untrusted(trust), 'display-message -p unchecked')];
  if (text) {
    // load-buffer waits for the piped text, and the pane may change meanwhile. So the pane's state is read
    // after the buffer is filled.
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

/** Presses keys that are given by name, such as C-c and Enter. */
export async function press(tmux: Tmux, pane: string, keys: string[], trust: Trust): Promise<Delivery> {
  const names = keys.map((name) => `'${name.replace("'", `'"'"'`)}'`).join(' ');
  const refused = either(either(ignoresInput, '#{pane_synchronized}'), untrusted(trust));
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
 * tmux 3.7 treats the user's most recent client as the sender of send-keys, and sends nothing if that client
 * is read-only ("attach -r"). The keys do not come from that client, so `send` is then called again, with
 * flags that name a client which does not exist.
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

/** Reads what an attempt did from the chain's output. Throws if the pane did not accept input. */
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
