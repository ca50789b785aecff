import type { JsonObject } from '../../base/json';
import { withinTimeout } from '../deadline';
import { perform } from '../methods/methods';
import { Session } from '../session/session';
import type { Channel, Request, ServerSpec } from '../requests';

/** The editor knows its callers by their processes, so it is reached from the command's own. */
export async function runInEditor(
  server: ServerSpec,
  request: Request,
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
