/** Termspan's log. No line holds a prompt, a title or any other text of the user's. */
export interface Log {
  debug(line: string): void;
  info(line: string): void;
  warn(line: string): void;
}
