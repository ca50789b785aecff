import type { JsonObject } from '../../base/json';
import { perform } from '../daemon/methods';
import { Session } from '../daemon/session';
import type { Channel, Request, ServerSpec } from './requests';

/** Connects, runs one method and disconnects, with the daemon's own handlers and no daemon. */
export async function runOnce(server: ServerSpec, request: Request, channel: Channel): Promise<JsonObject> {
  const session = new Session(server);
  try {
    await session.connect(channel, request.timeoutMs);
    return await perform(session, request, channel);
  } finally {
    await session.close();
  }
}
