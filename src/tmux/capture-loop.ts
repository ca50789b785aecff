/**
 * A format for "run-shell -C". tmux expands it to commands that print each pane's screen, followed by `mark`
 * and the pane's number. The "%" of the pane's id is left off, because display-message passes its text
 * through strftime.
 */
export function captureLoop(mark: string): string {
  return `#{S:#{W:#{P:capture-pane -pJt #{pane_id} ; display-message -p ${mark}#{s/^.//:pane_id} ; }}}`;
}

export function isCaptureLoop(text: string): boolean {
  return text === captureLoop(/-p ([\da-f]+)#/.exec(text)?.[1] ?? '');
}
