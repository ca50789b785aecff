// A window's side of what other windows, and `termspan agents`, ask of it.
import type { Socket } from 'node:net';
import { messageOf } from '../base/errors';
import type { JsonObject } from '../base/json';
import { parseAction } from '../roster/actions';
import { withoutWords } from '../roster/card';
import { toLine } from '../wire/lines';
import type { Shared } from './host';

/**
 * Serves a `watch` or an `act` request. `isWindow` means that the process at the other end is a published window, and
 * only such a process may act for the user.
 */
export async function servePeer(
  socket: Socket,
  request: JsonObject,
  isWindow: boolean,
  shared: Shared,
): Promise<void> {
  if (request.type === 'watch') return feed(socket, isWindow, shared);
  const act = async (): Promise<object> => {
    if (!isWindow) throw new Error('Only a VS Code window may do this, for its user.');
    const action = parseAction(request.action);
    await shared.roundTrip();
    // Past this time, the other window has given up and has told the user that nothing was done.
    if (!(Date.now() < Number(request.expiresAt))) throw new Error('It came too late, so nothing was done.');
    return shared.perform(action);
  };
  socket.resume().end(toLine(await act().catch((error: unknown) => ({ error: messageOf(error) }))));
}

/** Sends the whole list at each change. A reader that has stopped gets nothing more until it has caught up. */
function feed(socket: Socket, isWindow: boolean, shared: Shared): void {
  let sent = '';
  const send = (): void => {
    if (!socket.writable || socket.writableNeedDrain) return;
    const own = shared.own();
    const line = toLine(
      isWindow || shared.isRecording() ? own : { ...own, cards: own.cards.map(withoutWords) },
    );
    if (line === sent) return;
    sent = line;
    socket.write(line);
  };
  if (socket.destroyed || socket.readableEnded) {
    socket.destroy();
    return;
  }
  const subscription = shared.onDidChangeOwn(send);
  socket
    .on('drain', send)
    .on('end', () => socket.destroy())
    .on('close', () => subscription.dispose())
    .resume();
  send();
}
