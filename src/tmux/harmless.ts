// The allowlist of tmux commands for tools that are neither execute nor teardown. Such a tool must not run a
// program, type into a pane, start a server or read a file, so whatever is not listed here is refused.
import { isCaptureLoop } from './capture-loop';
import { assertInert } from './escapes';

/** Whether an argument is harmless in its place. A check may throw instead, with a better reason. */
type Check = (text: string, takesAnyName?: boolean) => boolean;

/** One allowed way to call a command. */
interface Form {
  /** The letters of the flags that stand alone. */
  switches?: string;
  /** The flags that take a value. */
  values?: Record<string, Check>;
  /** One check for each argument that follows the flags. The number of arguments must match exactly. */
  operands?: Check[];
  /** The letter of a flag without which the command does something else. */
  needs?: string;
}

const matches =
  (pattern: RegExp): Check =>
  (text) =>
    pattern.test(text);

/** For an argument that tmux does not expand. */
const literal: Check = () => true;
const number = matches(/^-?\d+$/);
/** Ids and indexes, such as %1, $0:@2 or @2.+ */
const target = matches(/^[$@%][\d$@%:.+-]+$/);
/** The user's own buffers may hold a password or a file. */
const ownBuffer = matches(/^termspan[_-]/);

/** For an argument that tmux expands. Each "#" must be doubled, or stand before "[". */
const escaped: Check = (text) => !text.replace(/#+\[|##/g, '').includes('#');

/**
 * A format may hold only variables, loops and matches. "#(…)" would run a program, and "#{E:…}" expands text
 * that may hold such a call.
 */
const format: Check = (text) => {
  if (/#\{buffer_(sample|full)\}/.test(text))
    throw new Error(
      "The user's own paste buffers are not given out. show_buffer reads those of load_buffer.",
    );
  return !text.replace(/#\{(@?[\w-]+\}|[SWP]:|m\/r:)/g, '').includes('#');
};

/** For a name or a title, which tmux stores and may expand again later. */
const stored =
  (what: 'name' | 'title'): Check =>
  (text, takesAnyName) => {
    if (!takesAnyName) assertInert(text, what);
    return escaped(text);
  };

const at = { t: target };
const listing = { ...at, F: format, f: format };
const moving = { s: target, t: target };
const sizing = { ...at, x: number, y: number };

/** A command has one form, or several. Before adding one, read in tmux's source which arguments it expands. */
const commands: Record<string, Form[]> = {
  'capture-pane': [{ switches: 'apqJ', values: { ...at, S: matches(/^-?\d*$/), E: number }, needs: 'p' }],
  'clear-history': [{ values: at }],
  'copy-mode': [{ switches: 'q', values: at }],
  'delete-buffer': [{ values: { b: ownBuffer }, needs: 'b' }],
  'display-message': [{ switches: 'p', values: at, operands: [format], needs: 'p' }],
  'has-session': [{ values: at }],
  'last-window': [{ values: at }],
  'list-clients': [{ values: listing }],
  'list-panes': [{ switches: 'as', values: listing }],
  'list-sessions': [{ values: listing }],
  'list-windows': [{ switches: 'a', values: listing }],
  // "-" is the text that we pipe in, and no file.
  'load-buffer': [{ values: { b: ownBuffer }, operands: [matches(/^-$/)], needs: 'b' }],
  'move-window': [{ values: moving }],
  'next-window': [{ values: at }],
  'previous-window': [{ values: at }],
  'rename-session': [{ values: at, operands: [stored('name')] }],
  'rename-window': [{ values: at, operands: [stored('name')] }],
  'resize-pane': [{ switches: 'Z', values: sizing }],
  'resize-window': [{ values: sizing }],
  // With -C, the text is commands for tmux and not for a shell.
  'run-shell': [{ switches: 'C', operands: [isCaptureLoop], needs: 'C' }],
  'select-layout': [{ values: at, operands: [literal] }],
  'select-pane': [{ switches: 'UDLRl', values: { ...at, T: stored('title') } }],
  'select-window': [{ values: at }],
  // Neither form sends a key: -R resets the screen, and -X gives a command to copy mode.
  'send-keys': [
    { switches: 'R', values: { ...at, c: literal }, needs: 'R' },
    { switches: 'X', values: { ...at, N: number }, operands: [matches(/^scroll-up$/)], needs: 'X' },
  ],
  'show-buffer': [{ values: { b: ownBuffer }, needs: 'b' }],
  'show-environment': [{ switches: 'gs', values: at }],
  'show-hooks': [{ switches: 'gpw', values: at }],
  'show-options': [{ switches: 'gHsw' }, { switches: 'gpqsvw', values: at, operands: [escaped] }],
  'swap-pane': [{ values: moving }],
  'wait-for': [{ switches: 'S', operands: [literal] }],
};

/** Throws unless the command, with these very arguments, is on the list. */
export function assertHarmless([name = '', ...args]: string[], takesAnyName = false): void {
  if (Object.hasOwn(commands, name) && commands[name]?.some((form) => fits(form, args, takesAnyName))) return;
  throw new Error(
    `Refused: "tmux ${name}" with these arguments is not known to be harmless, so only an execute tool may run it.`,
  );
}

/**
 * Whether the arguments fit a form. They are parsed as tmux parses them: flags come first, perhaps several in
 * one word, and end at "--" or at the first word that is not a flag.
 */
function fits(
  { switches = '', values = {}, operands = [], needs }: Form,
  args: string[],
  takesAnyName: boolean,
): boolean {
  const rest = [...args];
  let given = '';
  while (/^-./s.test(rest[0] ?? '')) {
    const letters = rest.shift()?.slice(1) ?? '';
    if (letters === '-') break;
    given += letters;
    const check = values[letters.slice(-1)];
    const alone = check ? letters.slice(0, -1) : letters;
    if (![...alone].every((letter) => switches.includes(letter))) return false;
    if (check && (rest.length === 0 || !check(rest.shift() ?? '', takesAnyName))) return false;
  }
  if (needs !== undefined && !given.includes(needs)) return false;
  return (
    rest.length === operands.length && rest.every((text, place) => operands[place]?.(text, takesAnyName))
  );
}
