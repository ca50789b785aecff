/** tmux takes an argument's final semicolon for the end of a command, even after `--`. */
export function asArgument(text: string): string {
  return text.endsWith(';') ? `${text.slice(0, -1)}\\;` : text;
}

/**
 * For an argument that tmux expands as a format, where `#(command)` would run. A run of hashes just
 * before `[` is left alone by tmux, and so it is here.
 */
export function unexpanded(text: string): string {
  return text.replace(/(#+)(\[?)/g, (run, hashes: string, bracket: string) =>
    bracket ? run : hashes + hashes,
  );
}

/** For the command of pipe-pane, which goes through strftime as well. */
export function unexpandedWithTime(text: string): string {
  return unexpanded(text).replaceAll('%', '%%');
}

/** A name or title, ready to pass. What some release of tmux would store changed is refused. */
export function storable(text: string, what: 'session name' | 'window name' | 'title'): string {
  const rules: [RegExp, string, boolean][] = [
    [/[\p{Cc}\p{Cs}\p{Cn}\u2028\u2029]/u, 'a control character', true],
    [/\\/, 'a backslash', what !== 'title'],
    [/\$[A-Za-z_{]/, '"$" before a letter, "_" or "{"', what !== 'title'],
    [/[.:]/, '"." or ":"', what === 'session name'],
  ];
  const broken = rules.find(([pattern, , applies]) => applies && pattern.test(text));
  if (broken) throw new Error(`tmux would not store a ${what} with ${broken[1]} as typed. Leave that out.`);
  return unexpanded(text);
}

const formatStart = /#(?=[({])/g;

/**
 * Throws if tmux could run a name or a title later, however it was escaped on its way in. A status line
 * with #{E:…} expands it again, and so does tmux's own rename prompt. tmux 3.2a to 3.7c also put a name
 * between quotes in a command, without escaping it, when the user picks it from a list or a menu.
 */
export function assertInert(text: string, what: 'name' | 'title'): void {
  const refuse = (part: string): never => {
    throw new Error(`tmux could later run a ${what} with ${part} as a command. Leave that out.`);
  };
  if (text.search(formatStart) !== -1) refuse('"#(" or "#{"');
  if (what === 'title') return;
  if (/['"].*;/s.test(text)) refuse('";" after a quote');
  if (/".*#/s.test(text)) refuse('"#" after a double quote');
}

/** For a title that cannot be refused: a space keeps tmux from ever reading a format in it. */
export function inertTitle(text: string): string {
  return unexpanded(text.replace(formatStart, '# '));
}
