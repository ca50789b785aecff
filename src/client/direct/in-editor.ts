import type { JsonObject } from '../../base/json';
import { withinTimeout } from '../deadline';
import { perform } from '../methods/methods';
import { Session } from '../session/session';
import type { Channel, CommandRequest, ServerSpec } from '../requests';

/** The editor identifies a caller by its process, so the command connects from its own process. */
export async function runInEditor(
  server: ServerSpec,
  request: CommandRequest,
  channel: Channel,
): Promise<JsonObject> {
  const session = new Session(server);
  try {
    await session.connect(channel, request.timeoutMs);
    return await withinTimeout(request, channel, (watched) => perform(session, request, watched));
  } finally {
    await session.close();
  }
}
