const escape = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g;

/** Good enough for finding text. What is returned to a caller is rendered instead. */
export function withoutEscapes(output: string): string {
  return output.replace(escape, '');
}

export function lastTitleIn(output: string): string | undefined {
  const at = Math.max(output.lastIndexOf('\x1b]0;'), output.lastIndexOf('\x1b]2;'));
  return at === -1 ? undefined : /^([^\x07\x1b]*)[\x07\x1b]/.exec(output.slice(at + 4, at + 1_000))?.[1];
}

/** Whether the program last turned bracketed paste on or off, if it did either. */
export function pasteModeIn(output: string): boolean | undefined {
  const at = output.lastIndexOf('\x1b[?2004');
  return at === -1 ? undefined : output[at + 7] === 'h';
}
