import type { Socket } from 'node:net';
import { isRunning } from '../../system/processes/running';
import type { FormAnswer } from '../../wire/forms';
import { limits } from '../../wire/limits';
import { readLines, toLine } from '../../wire/lines';
import type { Channel, DaemonOutcome, CommandRequest } from '../requests';
import { Failure, usage } from '../../base/failure';
import { type FromDaemon, parseToDaemon, type ToDaemon } from './messages';

const backlogBytes = 1024 * 1024;
const peerCheckMs = 500;

/** Serves one command over its socket: a request in, and events, questions and one answer out. */
export async function exchange(
  socket: Socket,
  pid: number,
  handle: (request: CommandRequest, channel: Channel) => Promise<DaemonOutcome>,
): Promise<void> {
  const gone = new AbortController();
  const questions = new Map<number, (answer: FormAnswer) => void>();
  const send = (message: FromDaemon): void => {
    if (socket.writable) socket.write(toLine(message));
  };
  const cancelQuestions = (): void => questions.forEach((settle) => settle({ action: 'cancel' }));
  let started = false;
  let dropped = 0;
  const channel: Channel = {
    signal: gone.signal,
    progress(progress) {
      if (!socket.writableNeedDrain) send({ progress });
    },
    // A slow reader must not hold up the session, so it loses events and is told how many.
    emit(event) {
      // An event may itself be a count of the events that the session's process has dropped.
      if (dropped > 0 || socket.writableLength > backlogBytes) dropped += Number(event.dropped ?? 1);
      else send({ event });
    },
    warn: (warning) => send({ warning }),
    authorize: (url) => send({ authorize: url }),
    ask: (server, question) =>
      new Promise((resolve) => {
        if (socket.readableEnded || gone.signal.aborted) return resolve({ action: 'cancel' });
        questions.set(questions.size, resolve);
        send({ ask: questions.size - 1, server, question });
      }),
  };
  const answer = async (request: ToDaemon | undefined): Promise<void> => {
    started = true;
    try {
      if (!request || !('method' in request))
        throw usage(
          `The request is not one that this daemon knows. Run "termspan daemon/stop", and connect again.`,
        );
      const outcome = await handle(request, channel);
      if (socket.writable) socket.write(lineOf(outcome));
    } catch (error) {
      send({
        failure: Failure.messageOf(error),
        status: Failure.statusOf(error),
        serverError: Failure.serverErrorOf(error),
      });
    }
    socket.end();
  };

  socket.write(toLine({ version: 1, claim: null }));
  const silence = setTimeout(() => {
    if (!started) socket.destroy();
  }, limits.helloMs);
  let peerCheck: NodeJS.Timeout | undefined;
  readLines(socket, limits.replyBytes, {
    overflow: () => socket.destroy(),
    line(line) {
      const message = parseToDaemon(line);
      if (!started) void answer(message);
      else if (message && 'cancel' in message) gone.abort();
      else if (message && 'answer' in message) questions.get(message.ask)?.(message.answer);
    },
  });
  gone.signal.addEventListener('abort', cancelQuestions);
  socket.on('drain', () => {
    if (dropped > 0) send({ event: { dropped } });
    dropped = 0;
  });
  // The end of input looks the same whether the command waits for its answer or has died, so its pid is polled.
  socket.on('end', () => {
    cancelQuestions();
    peerCheck = setInterval(() => {
      if (!isRunning(pid)) socket.destroy();
    }, peerCheckMs);
  });
  socket.on('close', () => {
    clearTimeout(silence);
    clearInterval(peerCheck);
    gone.abort();
  });
}

/** The line of an `Answer`. The result is already JSON text, and is inserted without being parsed. */
function lineOf(outcome: DaemonOutcome): string {
  if ('json' in outcome) return `{"editor":null,"result":${outcome.json}}\n`;
  // The command of Termspan 0.1.0 looks for the editor inside the result.
  return toLine({ editor: outcome.editor, result: { termspanLocal: outcome.editor } });
}
