/**
 * For "run-shell -C": tmux expands it to commands that print each pane's screen, and after each `mark` with
 * the pane's number. display-message goes through strftime, where the % of an id would not survive.
 */
export function captureLoop(mark: string): string {
  return `#{S:#{W:#{P:capture-pane -pJt #{pane_id} ; display-message -p ${mark}#{s/^.//:pane_id} ; }}}`;
}

export function isCaptureLoop(text: string): boolean {
  return text === captureLoop(/-p ([\da-f]+)#/.exec(text)?.[1] ?? '');
}
