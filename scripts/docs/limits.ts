import { serverLimits as server } from '../../src/client/server-limits';
import { limits } from '../../src/wire/limits';
import { blocks, table } from './markdown';

const kibibyte = 1024;
const mebibyte = 1024 * kibibyte;
const hourMs = 3_600_000;

const count = (value: number): string => value.toLocaleString('en-GB');
const size = (bytes: number): string =>
  bytes < mebibyte ? `${bytes / kibibyte} KiB` : `${bytes / mebibyte} MiB`;

function time(ms: number): string {
  if (ms < 1_000) return `${ms} ms`;
  return ms < hourMs ? `${ms / 1_000} s` : `${ms / hourMs} hours`;
}

const head = ['What', 'Limit', 'What happens past it'];

export function socketLimits(): string {
  return blocks(
    '## Limits of the socket',
    table(head, [
      ['A hello', `${size(limits.helloBytes)}, ${time(limits.helloMs)}`, 'The caller is disconnected.'],
      [
        "A window's claim",
        `${time(limits.claimMs)} once another window has claimed, and otherwise ${time(limits.slowClaimMs)}`,
        'The window is asked again later.',
      ],
      [
        'A message',
        `${size(limits.messageBytes)}, nested ${limits.messageDepth} deep`,
        'The shim answers with an error. A window disconnects the caller.',
      ],
      ['Connections to a window', count(limits.connections), 'A new one is refused, with the reason.'],
      [
        'Calls in flight on a connection',
        count(limits.callsInFlight),
        'A new one gets an error. Reading also pauses while replies are unread.',
      ],
      [
        'Waiting for a window to reload',
        time(limits.reloadMs),
        'The call fails as one from an unknown terminal.',
      ],
      [
        'Silence from a window while a call waits',
        `${time(limits.silenceMs)}, with a ping after ${time(limits.pingMs)}`,
        'The call fails, and so do new ones until the window answers.',
      ],
      ["A script's call, such as `termspan title`", time(limits.silenceMs), 'The command fails.'],
      ['A hook', time(limits.hookMs), 'The hook gives up silently.'],
      ['The hook of a new prompt', time(limits.promptHookMs), 'The hook gives up silently.'],
      [
        `A hook's hello, for ${time(limits.hookBackOffMs)} after that window has failed a hook`,
        time(limits.hookBriefMs),
        'The hook gives up silently.',
      ],
    ]),
    "A hook always gets its full time when the agent stops or asks, because the agent then waits for the user anyway. A call may take as long as it needs, provided that its window answers pings. The shim counts one-second steps and not the time of day, so a machine's sleep ends no call.",
  );
}

export function mcpServerLimits(): string {
  return blocks(
    '## Limits on a server',
    'Each session runs in a process of its own, with a daemon or without, so a server can harm only its own session. That costs the memory of one Node process for each session. The limits hold over stdio, Streamable HTTP and the older SSE transport.',
    table(head, [
      [
        "A message's size",
        size(server.messageBytes),
        'Over Streamable HTTP that call fails. Over stdio and SSE, where all answers share one stream, the session ends.',
      ],
      [
        "A message's nesting",
        `${server.messageDepth} deep`,
        'That call fails. A notification or a request is dropped.',
      ],
      ['A list', `${count(server.listPages)} pages, ${size(server.listChars)} in all`, 'That call fails.'],
      [
        'A command',
        `\`--timeout\` without progress, and ${time(server.commandMs)} with it`,
        'It is cancelled, and fails. `logging/tail` and `resources/subscribe` run until you stop them.',
      ],
      [
        'Connecting',
        `\`--timeout\` plus ${time(server.startMs)}, and ${time(server.probeMs)} more for stdio`,
        'The connect fails.',
      ],
      ["The server's description of itself", size(server.metadataChars), 'The connect fails.'],
      ["An error's `data`", size(server.metadataChars), 'It is left out, with a note.'],
      [
        'Log messages',
        `${count(server.logChars)} characters each, and the last ${server.keptLogs} are kept`,
        'The rest is cut, with a note.',
      ],
      [
        "The server's stderr",
        `The last ${count(server.stderrChars)} characters are kept`,
        'The rest is dropped.',
      ],
      [
        "The server's questions",
        `${server.questionsPerCommand} for one command, ${size(server.metadataChars)} each`,
        'They are declined.',
      ],
      [
        "The server's requests",
        `${count(server.requestsPerPeriod)} in ${time(server.requestPeriodMs)}`,
        'The session ends.',
      ],
      [
        'Silence on an HTTP response, whatever `--timeout` says',
        "300 s, which is Node's own limit",
        'Over Streamable HTTP that call fails. Over SSE the session ends.',
      ],
      [
        "Other HTTP responses, such as OAuth's metadata and tokens",
        `${size(server.auxiliaryBytes)}, ${time(server.auxiliaryMs)}`,
        'That exchange fails.',
      ],
      [
        "Waiting for another process's token refresh",
        time(server.refreshWaitMs),
        'The command fails, and the login stays.',
      ],
      ["The session's JavaScript heap", `${server.heapMiB} MiB`, 'The session ends.'],
      [
        'Reacting to a cancellation or a disconnect',
        time(server.stuckMs),
        'The session ends. One cause is an output schema whose pattern never finishes matching.',
      ],
    ]),
  );
}
