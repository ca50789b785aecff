/** Every size and wait of the socket protocol. docs/architecture.md says what happens past each. */
export const limits = {
  helloBytes: 64 * 1024,
  helloMs: 5_000,
  messageBytes: 1024 * 1024,
  messageDepth: 64,
  replyBytes: 16 * 1024 * 1024,
  connections: 256,
  callsInFlight: 32,
  /** Once a window has claimed a caller, the other windows get this long in all to answer. */
  claimMs: 500,
  /** While no window has claimed a caller, a busy window gets this long to answer. */
  slowClaimMs: 3_000,
  hookMs: 2_000,
  /** The hook of a prompt also waits for the turn's checkpoint. */
  promptHookMs: 4_000,
  /** For this long after a window has failed a hook, it gets only `hookBriefMs` to answer a hook's hello. */
  hookBackOffMs: 30_000,
  hookBriefMs: 200,
  /** While a call waits, a window that has been quiet for `pingMs` is pinged, and given up at `silenceMs`. */
  pingMs: 3_000,
  silenceMs: 30_000,
  reloadMs: 20_000,
  /** A hook waits `answerMs` for the user's answer, and `reconnectMs` for a window that has gone. */
  answerMs: 24 * 60 * 60_000,
  reconnectMs: 60_000,
  /** How long another window may take to answer, and how often one that has not is tried. */
  peerMs: 3_000,
  peerRetryMs: 60_000,
} as const;
