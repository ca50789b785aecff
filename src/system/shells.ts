export type Shell = 'bash' | 'zsh' | 'sh' | 'fish' | 'powershell' | 'cmd';

const families: [RegExp, Shell][] = [
  [/^bash$/, 'bash'],
  [/^zsh$/, 'zsh'],
  [/^(sh|dash|ash|ksh|mksh)$/, 'sh'],
  [/^fish$/, 'fish'],
  [/^(pwsh|powershell)$/, 'powershell'],
  [/^cmd$/, 'cmd'],
];

/** The shell that a program's name or path stands for. A login shell's name starts with a dash. */
export function shellOf(program: string): Shell | undefined {
  const name = program.toLowerCase().replace(/^.*[/\\]|^-|\.exe$/g, '');
  return families.find(([pattern]) => pattern.test(name))?.[1];
}

const control = /[\u0000-\u001f\u007f]/g;
const hex = (char: string): string => char.charCodeAt(0).toString(16).padStart(2, '0');

/** One word of a script that a POSIX shell reads. Nothing is special between single quotes. */
export const singleQuoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * Quotes a word for bash or zsh. A control character is never typed as it is, because a tab would complete and a
 * line break would submit the line. A word that has one is written as $'…', with escapes.
 */
function ansiQuoted(text: string): string {
  if (text.search(control) === -1) return singleQuoted(text);
  const escaped = text
    .replace(/[\\'!]/g, (char) => `\\x${hex(char)}`)
    .replace(control, (char) => (char === '\n' ? '\\n' : `\\x${hex(char)}`));
  return `$'${escaped}'`;
}

const quoters: Record<Shell, (word: string) => string> = {
  bash: ansiQuoted,
  zsh: ansiQuoted,
  // sh has no escapes inside quotes, so printf makes each control character. A line break can stay, because sh
  // has no completion and goes on reading after a quoted one.
  sh: (word) =>
    singleQuoted(word).replace(control, (char) =>
      char === '\n' ? char : `'"$(printf '\\${char.charCodeAt(0).toString(8).padStart(3, '0')}')"'`,
    ),
  fish: (word) => `'${word.replace(/[\\']/g, '\\$&').replace(control, (char) => `'\\x${hex(char)}'`)}'`,
  // PowerShell treats typographic quotes as quotes too.
  powershell: (word) =>
    word.search(control) === -1
      ? `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`
      : `"${word.replace(/[`$"\u201c-\u201e]/g, '`$&').replace(control, (char) => `$([char]0x${hex(char)})`)}"`,
  cmd(word) {
    if (word.search(control) !== -1) {
      throw new Error(
        'cmd.exe cannot pass on a line break or a tab. Use PowerShell as the default terminal profile.',
      );
    }
    // Quoted for the program's own parser, with each quote doubled so that cmd.exe stays inside the
    // quotes, also when a .cmd file reads the line again. Only % has to step outside them.
    const inner = word.replace(/(\\*)("|%|$)/g, '$1$1$2').replaceAll('"', '""');
    return `"${inner.replaceAll('%', '"^%"')}"`;
  },
};

/** One word, as it must be typed into `shell`. */
export function quote(shell: Shell, word: string): string {
  if (word.includes('\0')) throw new Error('A NUL character cannot be passed to a program. Remove it.');
  const plain = shell === 'powershell' ? /^-{0,2}[a-z][a-z\d-]*$/i : /^[\w./-][\w./:=-]*$/;
  return plain.test(word) ? word : quoters[shell](word);
}

/** Windows PowerShell 5.1 hands a double quote to a program unescaped, which splits or changes the argument. */
export function assertPassable(shellPath: string, words: string[]): void {
  if (/(^|[/\\])powershell(\.exe)?$/i.test(shellPath) && words.some((word) => word.includes('"'))) {
    throw new Error(
      'Windows PowerShell 5.1 cannot pass a double quote to a program. Use single quotes, or PowerShell 7.',
    );
  }
}

export function commandLine(shell: Shell, words: string[]): string {
  const line = words.map((word) => quote(shell, word)).join(' ');
  return shell === 'powershell' ? `& ${line}` : line;
}
