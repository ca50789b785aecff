const mebibyte = 1024 * 1024;
const auxiliaryMs = 30_000;

/** What one MCP server may cost. docs/mcp-client.md says what happens past each. */
export const serverLimits = {
  messageBytes: 16 * mebibyte,
  messageDepth: 256,
  listPages: 10_000,
  listChars: 32 * mebibyte,
  /** The size of what a server says of itself at connect, of each of its questions, and of the data of an error. */
  metadataChars: mebibyte,
  questionsPerCommand: 100,
  logChars: 64 * 1024,
  keptLogs: 100,
  stderrChars: 2_000,
  requestsPerPeriod: 1_000,
  requestPeriodMs: 10_000,
  /** The size and the time of an HTTP exchange that carries no MCP answer, such as OAuth's. */
  auxiliaryBytes: 256 * 1024,
  auxiliaryMs,
  /** Another process may hold a login's lock for the whole of a token refresh. */
  refreshWaitMs: auxiliaryMs + 5_000,
  loginMs: 180_000,
  /** Beyond --timeout, a connect gets this long to start the session's process. */
  startMs: 2_000,
  /**
   * How long to wait for an answer to the probe for protocol 2026-07-28, which an older stdio server may
   * ignore.
   */
  probeMs: 3_000,
  /** How long a stdio server has to save its work and exit, once its input has ended. */
  exitMs: 2_000,
  /** A task is polled as often as its server asks, within these bounds. */
  pollMs: { min: 100, usual: 1_000, max: 30_000 },
  /** Progress restarts a command's timeout, but only for this long. */
  commandMs: 86_400_000,
  heapMiB: 512,
  /** How long a session's process may take to notice that a command was cancelled. */
  stuckMs: 5_000,
} as const;
