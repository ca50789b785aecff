// A command's side of the connection to the daemon.
import { join } from 'node:path';
import { codeOf } from '../../base/errors';
import type { JsonObject } from '../../base/json';
import { isRunning } from '../../system/processes/running';
import { readEndpoint } from '../../wire/endpoints';
import { dial, type Link, Refused } from '../../wire/handshake';
import { limits } from '../../wire/limits';
import { readLines, toLine } from '../../wire/lines';
import { runtimeFolder } from '../../wire/runtime-folder';
import { assertPrivate } from '../../system/private-path';
import { exitCodes, Failure, usage } from '../../base/failure';
import { type Channel, daemonName, type CommandRequest } from '../requests';
import {
  type Answer,
  type EditorSession,
  editorSessionOf,
  type FromDaemon,
  parseFromDaemon,
  type ToDaemon,
} from './messages';

/** Which daemon this shell uses: the shared one, or the one that `termspan private` gave it. */
export function daemonPlace(env = process.env): { folder: string; name: string; token?: string } {
  const { TERMSPAN_DAEMON: id, TERMSPAN_DAEMON_TOKEN: token } = env;
  if (id && !(/^\w{1,32}$/.test(id) && token))
    throw usage('TERMSPAN_DAEMON is not as "termspan private" set it. Run that again, or unset it.');
  return { folder: runtimeFolder(env), name: daemonName(id), token: id ? token : undefined };
}

/**
 * Connects to the daemon. Returns undefined if none runs. A daemon that is alive and refuses is an error, and
 * is left alone.
 */
async function dialDaemon(): Promise<Link | undefined> {
  const { folder, name, token } = daemonPlace();
  const file = join(folder, `${name}.json`);
  const endpoint = readEndpoint(file);
  if (!endpoint) return undefined;
  assertPrivate(folder);
  try {
    return await dial({ ...endpoint, token: token ?? endpoint.token }, {}, limits.helloMs);
  } catch (error) {
    if (error instanceof Refused)
      throw new Failure(exitCodes.noConnection, `The daemon refused this command: ${error.message}.`);
    const gone = ['ENOENT', 'ECONNREFUSED'].includes(codeOf(error) ?? '') || !isRunning(endpoint.pid);
    if (gone || !readEndpoint(file)) return undefined;
    throw new Failure(
      exitCodes.noConnection,
      `The daemon (process ${endpoint.pid}) does not answer: ${Failure.messageOf(error)}.`,
    );
  }
}

/** The results of the methods that need no daemon to be running. */
const withoutDaemon: Record<string, JsonObject | undefined> = {
  'sessions/list': { sessions: [] },
  'daemon/status': { running: false },
  'daemon/stop': { stopped: false },
};

/** A result to print, or a notice that the session is the editor, which the command must reach by itself. */
export type Reply = { result: JsonObject } | { editor: EditorSession };

export async function askDaemon(request: CommandRequest, channel: Channel): Promise<Reply> {
  let link = await dialDaemon();
  if (!link && request.method === 'connect') {
    const { startDaemon } = await import('./start');
    link = await startDaemon(daemonPlace(), dialDaemon);
  }
  if (!link) {
    const result = withoutDaemon[request.method];
    if (result) return { result };
    throw new Failure(
      exitCodes.noConnection,
      'No session is open. Run "termspan connect", or add --server (this window is "--server editor").',
    );
  }
  const answer = await sendRequest(link, request, channel);
  const editor =
    answer.editor === undefined ? await editorOfOldDaemon(answer, request, channel) : answer.editor;
  return editor ? { editor } : { result: answer.result };
}

/**
 * A daemon of Termspan 0.1.0 may still be running. It names the editor in a field of the result, and any server
 * can send that field too. So the daemon is asked what the session really is.
 */
async function editorOfOldDaemon(
  { result }: Answer,
  request: CommandRequest,
  channel: Channel,
): Promise<EditorSession | undefined> {
  const link = result.termspanLocal === undefined ? undefined : await dialDaemon();
  const shown =
    link && (await sendRequest(link, { ...request, method: 'sessions/show', words: [] }, channel));
  return shown?.result.transport === 'editor' ? editorSessionOf(result.termspanLocal) : undefined;
}

function sendRequest({ socket }: Link, request: CommandRequest, channel: Channel): Promise<Answer> {
  const send = (message: ToDaemon): void => {
    socket.write(toLine(message));
  };
  return new Promise<Answer>((resolve, reject) => {
    const receive = (message: FromDaemon): void => {
      if ('result' in message) resolve(message);
      else if ('failure' in message)
        reject(new Failure(message.status, message.failure, message.serverError));
      else if ('progress' in message) channel.progress(message.progress);
      else if ('event' in message) channel.emit(message.event);
      else if ('warning' in message) channel.warn(message.warning);
      else if ('authorize' in message) channel.authorize(message.authorize);
      else
        channel
          .ask(message.server, message.question)
          .then((answer) => send({ ask: message.ask, answer }), reject);
    };
    const cancel = (): void => send({ cancel: true });
    send(request);
    if (channel.signal.aborted) cancel();
    channel.signal.addEventListener('abort', cancel);
    readLines(socket, 4 * limits.replyBytes, {
      overflow: () => reject(new Failure(exitCodes.failed, 'The result is larger than 64 MiB.')),
      line(line) {
        const message = parseFromDaemon(line);
        if (message) receive(message);
        // While stdout is full, reading pauses. The backlog then stays with the daemon, which bounds it.
        if (!process.stdout.writableNeedDrain || socket.isPaused()) return;
        socket.pause();
        process.stdout.once('drain', () => socket.resume());
      },
    });
    socket.on('close', () =>
      reject(
        new Failure(
          exitCodes.noConnection,
          'The daemon ended during this command, so its outcome is unknown. It was not repeated.',
        ),
      ),
    );
  }).finally(() => socket.destroy());
}
