/** Whether the program last turned bracketed paste on or off, if it did either. */
export function pasteModeIn(output: string): boolean | undefined {
  const at = output.lastIndexOf('\x1b[?2004');
  return at === -1 ? undefined : output[at + 7] === 'h';
}
