// Escapes text for the places where tmux would interpret it. The rules hold for tmux 3.2a to 3.7c.

/** tmux takes an argument's final semicolon for the end of a command, even after `--`. */
export function asArgument(text: string): string {
  return text.endsWith(';') ? `${text.slice(0, -1)}\\;` : text;
}

/**
 * Escapes an argument that tmux expands as a format, where `#(command)` would run. tmux leaves a run of
 * hashes just before `[` as it is, so those hashes are not doubled.
 */
export function unexpanded(text: string): string {
  return text.replace(/(#+)(\[?)/g, (run, hashes: string, bracket: string) =>
    bracket ? run : hashes + hashes,
  );
}

/** Escapes the command of pipe-pane, which tmux passes through strftime as well. */
export function unexpandedWithTime(text: string): string {
  return unexpanded(text).replaceAll('%', '%%');
}

/** Escapes a name or a title. Throws if some release of tmux would not store it exactly as typed. */
export function storable(text: string, what: 'session name' | 'window name' | 'title'): string {
  const rules: [pattern: RegExp, description: string, applies: boolean][] = [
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

/**
 * Escapes a title that cannot be refused. A space after the "#" of "#(" and "#{" keeps tmux from ever reading
 * a format there.
 */
export function inertTitle(text: string): string {
  return unexpanded(text.replace(formatStart, '# '));
}
