const escape = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g;

/** Good enough for finding text. What is returned to a caller is rendered instead. */
export function withoutEscapes(output: string): string {
  return output.replace(escape, '');
}

export function titlesIn(output: string): string[] {
  return [...output.matchAll(/\x1b\][02];([^\x07\x1b]{0,1000})[\x07\x1b]/g)].map(([, title = '']) => title);
}

/** Whether the program last turned bracketed paste on or off, if it did either. */
export function pasteModeIn(output: string): boolean | undefined {
  const at = output.lastIndexOf('\x1b[?2004');
  return at === -1 ? undefined : output[at + 7] === 'h';
}
